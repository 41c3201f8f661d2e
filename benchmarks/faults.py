"""Kills roles and restarts servers at random while articles flow, and compares the end with an undisturbed run's.

python -m benchmarks.faults embedded|servers [--articles 2000] [--kills 200] [--restarts 20] [--seed 1]

`servers` starts its own PostgreSQL and Kafka, which `scripts/test` installs.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support.installation import Installation
from benchmarks.support.newsroom import Newsroom, newsroom
from tests import services

ROLES = ("fetch", "fetch", "score", "score", "alert")
LONGEST_OUTAGE_SECONDS = 4
PATIENCE_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Ending:
    articles: list[dict[str, Any]]
    report: list[dict[str, Any]]
    alerts: set[str]  # the ids of those that arrived
    quarantined: int


@dataclass(frozen=True, slots=True)
class Result:
    calm: Ending
    disturbed: Ending
    scored_under_fire: int
    repeated_alerts: int
    own_exits: int  # of roles that nobody killed
    log: str


class _Server:
    def __init__(self, start: Callable[[], AbstractContextManager[str]], stack: ExitStack) -> None:
        self._start, self._running = start, stack.enter_context(ExitStack())
        self.address = self._running.enter_context(start())

    def crash(self, seconds: float) -> None:
        self._running.close()
        time.sleep(seconds)
        self._running.enter_context(self._start())


def run(*, on_servers: bool, articles: int, kills: int, restarts: int, seed: int, pause: float = 1.5) -> Result:
    """`pause` is the mean time between two faults."""
    random = Random(seed)
    with ExitStack() as stack:
        folder, room = Path(stack.enter_context(TemporaryDirectory())), stack.enter_context(newsroom(articles))
        servers = _servers(folder, stack) if on_servers else {}
        settings = {name: server.address for name, server in servers.items()}
        calm = Installation(folder / "calm", room)
        disturbed = stack.enter_context(closing(Installation(folder / "disturbed", room, **settings)))
        running = [disturbed.start("run", "--role", role) for role in ROLES]
        faults = [None] * kills + [*servers.values()] * (restarts // 2)
        for done, server in enumerate(random.sample(faults, len(faults)), 1):
            room.out = articles * done // len(faults)
            time.sleep(random.uniform(0, 2 * pause))
            if server:
                server.crash(random.uniform(0, LONGEST_OUTAGE_SECONDS))
            elif running[victim := random.randrange(len(ROLES))].poll() is None:
                running[victim].kill()
                running[victim].wait()
                running[victim] = disturbed.start("run", "--role", ROLES[victim])
        under_fire = disturbed.ask("status")["scored"]
        _settle(disturbed, articles)
        own_exits = sum(process.poll() is not None for process in running)
        received, ending = len(room.alerts), _ending(disturbed, room)
        disturbed.close()
        room.alerts.clear()
        calm.run("run", "--once")
        return Result(
            _ending(calm, room), ending, under_fire, received - len(ending.alerts), own_exits, disturbed.log.read_text()
        )


def _servers(folder: Path, stack: ExitStack) -> dict[str, _Server]:
    """By the setting that names each."""
    port, *ports = services.free_ports(4)
    data = stack.enter_context(TemporaryDirectory())
    return {
        "database_url": _Server(lambda: services.postgres_server(data, port), stack),
        "kafka_brokers": _Server(lambda: services.kafka_server({"log.dirs": folder / "kafka"}, ports=ports), stack),
    }


def _settle(installation: Installation, articles: int) -> None:
    """The roles that run must finish by themselves."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (
        (status := installation.ask("status"))["scored"] < articles
        or status["outbox"]
        or status["lag"].get("articles", 1)
    ):
        if time.monotonic() > deadline:
            raise RuntimeError(f"it didn't settle: {status}\n{installation.log.read_text()[-4000:]}")
        time.sleep(2)


def _ending(installation: Installation, room: Newsroom) -> Ending:
    raised = [alert["id"] for alert in installation.ask("alerts", "list", "--limit", "100000")]
    arrived = {name for name in raised if any(name.encode() in message for message in room.alerts)}
    quarantined = len(installation.ask("quarantine", "list"))
    return Ending(installation.ask("export", "articles"), installation.ask("report"), arrived, quarantined)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("setup", choices=["embedded", "servers"])
    for name, default in (("articles", 2_000), ("kills", 200), ("restarts", 20), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    result = run(on_servers=options.pop("setup") == "servers", **options)
    for name, ending in (("undisturbed", result.calm), ("disturbed", result.disturbed)):
        counts = len(ending.articles), len(ending.alerts), ending.quarantined
        print("{}: {:,} articles, {} alerts arrived, {} in the quarantine".format(name, *counts))
    print(f"{result.scored_under_fire:,} were scored by the last fault; {result.repeated_alerts} alerts arrived twice")
    print(f"{result.own_exits} roles ended by themselves" + f":\n{result.log}" * bool(result.own_exits))
    print("the same articles, scores, report and alerts" if result.calm == result.disturbed else "THEY DIFFER")
    raise SystemExit(result.calm != result.disturbed or result.own_exits > 0)


if __name__ == "__main__":
    main()

"""Keeps this process among the live ones, and watches its database and broker."""

import socket
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial

import psutil
from sqlalchemy import Connection

from consumers import outages
from consumers.outages import repeat
from monitor.pulse import Pulse
from monitor.roles import USE_STREAM, Role
from monitor.roles.thread import RoleThread
from monitor.services import Services
from storage import processes
from storage.errors import Unavailable
from storage.processes import Process
from storage.stream import embedded
from storage.stream.protocol import ARTICLES

BEAT_SECONDS = 5
PRUNE_SECONDS = 3_600


@contextmanager
def present(services: Services, roles: Collection[Role], *, watch_broker: bool = False) -> Iterator[list[RoleThread]]:
    """Gives its threads, to be checked."""
    services.pulse.roles = list(map(str, roles))
    beat = partial(_beat, services)
    beat()  # before any lease is taken in its name
    loops = {"heartbeat": partial(repeat, _Watch(services.pulse, "database", beat), BEAT_SECONDS)}
    loops["pruning"] = partial(repeat, partial(embedded.prune, services.database), PRUNE_SECONDS)
    if watch_broker and not USE_STREAM.isdisjoint(roles) and services.settings.kafka_brokers:
        ask = partial(services.stream.mark, ARTICLES)
        loops["broker"] = partial(repeat, _Watch(services.pulse, "broker", ask), BEAT_SECONDS)
    with ExitStack() as running:
        running.callback(_leave, services)
        yield [running.enter_context(RoleThread(name, loop, through_outages=True)) for name, loop in loops.items()]


def running(connection: Connection) -> list[Process]:
    """Less those of this machine that have died since they were last seen."""
    return [process for process in processes.live(connection) if not _has_died(process)]


def _beat(services: Services) -> None:
    pulse, own = services.pulse, psutil.Process()
    _watch_others(pulse)
    model, device = pulse.detector() if pulse.detector else (None, None)
    with services.database.write(alone=True) as connection:
        # So that a restart needn't wait for the leases of the process that it replaces.
        processes.forget(connection, [process.id for process in processes.live(connection) if _has_died(process)])
        started = datetime.fromtimestamp(own.create_time(), UTC)
        processes.beat(
            connection,
            Process(pulse.id, socket.gethostname(), own.pid, started, pulse.roles, model, device, pulse.outage()),
        )


def _has_died(process: Process) -> bool:
    if process.machine != socket.gethostname():
        return False
    try:
        found = psutil.Process(process.pid)
        # A container's first process always has the same number.
        return found.status() == psutil.STATUS_ZOMBIE or abs(found.create_time() - process.started.timestamp()) > 2
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False


class _Watch:
    """A service is up when it answers, and no role has failed on it since it began to."""

    def __init__(self, pulse: Pulse, service: str, ask: Callable[[], object]) -> None:
        self._pulse, self._service, self._ask = pulse, service, ask
        self._answering_since: float | None = None

    def __call__(self) -> None:
        try:
            self._ask()
        except Unavailable as error:
            self._answering_since, self._pulse.is_up[self._service] = None, False
            outages.note(error)
        else:
            self._answering_since = self._answering_since or time.monotonic()
            outages.answered(self._service)
            self._pulse.is_up[self._service] = not outages.failed_since(self._service, self._answering_since)


def _watch_others(pulse: Pulse) -> None:
    """Those that can't be asked, such as the GPU."""
    for service in {*outages.failing(), *pulse.is_up} - {"database", "broker"}:
        outages.answered(service)
        pulse.is_up[service] = service not in outages.failing()


def _leave(services: Services) -> None:
    with suppress(Unavailable), services.database.write() as connection:  # else its silence will tell
        processes.forget(connection, [services.pulse.id])

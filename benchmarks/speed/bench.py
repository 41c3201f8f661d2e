"""The articles, the servers and the stopwatch that the rows share."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.support.installation import COMMAND, environment
from monitor.files.archives import ArchiveRow
from monitor.files.training_news import read_news
from storage.records import whole_text
from tests import services

CORES = sorted(os.sched_getaffinity(0))


class Row(NamedTuple):
    work: str
    against: str
    target: str
    measured: str
    figures: str


class Bench:
    def __init__(self, archive: Path, size: int, exits: ExitStack) -> None:
        self.size, self.exits = size, exits
        self.folder = Path(exits.enter_context(TemporaryDirectory()))
        self._news = read_news([archive], held_out=True)
        self._read: list[ArchiveRow] = []
        self._numbers = count()
        self.text("A title\nA sentence.")
        self.seconds(["score", "0.txt"])  # so that no row pays for compiling the source

    def articles(self, number: int) -> list[ArchiveRow]:
        self._read += (row for row, _ in islice(self._news, max(0, number - len(self._read))))
        if len(self._read) < number:
            raise SystemExit(f"the archive has {len(self._read)} held-out articles, and a row needs {number}")
        return self._read[:number]

    def text(self, content: str, suffix: str = "txt") -> str:
        """A new file's name."""
        (self.folder / (name := f"{next(self._numbers)}.{suffix}")).write_text(content, "utf-8")
        return name

    def texts(self, number: int) -> list[str]:
        return [self.text(whole_text(row.title, row.text)) for row in self.articles(number)]

    def archive(self, number: int) -> str:
        rows = (
            {name: getattr(row, name) for name in ("url", "outlet", "title", "text", "published")}
            for row in self.articles(number)
        )
        return self.text("\n".join(json.dumps(row, default=str) for row in rows), "jsonl")

    def embedded(self) -> dict[str, str]:
        """The settings of a new, empty installation."""
        return {"home": str(self.folder / f"home-{next(self._numbers)}")}

    def on_servers(self) -> dict[str, str]:
        postgres, kafka = self._servers
        url = self.exits.enter_context(services.postgres_database(postgres))
        return {"database_url": url, "kafka_brokers": kafka, "kafka_prefix": f"bench{next(self._numbers)}-"}

    def start(
        self, words: Sequence[str], settings: dict[str, str] | None = None, core: int | None = None
    ) -> "subprocess.Popen[bytes]":
        """Its output goes to the file `output`, or `output-CORE`."""
        pinned = [] if core is None else ["taskset", "--cpu-list", str(core)]
        with (
            (self.folder / ("output" if core is None else f"output-{core}")).open("w") as output,
            (self.folder / "log").open("a") as log,
        ):
            given = environment({"model": "fast", **(settings or {})})
            process = subprocess.Popen(
                [*pinned, COMMAND, *words], cwd=self.folder, env=given, stdout=output, stderr=log
            )
        self.exits.callback(process.kill)
        return process

    def finish(self, process: "subprocess.Popen[bytes]") -> None:
        if process.wait():
            raise SystemExit((self.folder / "log").read_text()[-2_000:])

    def seconds(self, words: Sequence[str], settings: dict[str, str] | None = None) -> float:
        started = time.perf_counter()
        self.finish(self.start(words, settings))
        return time.perf_counter() - started

    def seconds_alone(self, files: list[str]) -> float:
        """`score` with the files dealt out to a process on each core, so that no step waits for another."""
        by_size = sorted(files, key=lambda name: (self.folder / name).stat().st_size)
        started = time.perf_counter()
        shares = [["score", "--format", "jsonl", *by_size[at :: len(CORES)]] for at in range(len(CORES))]
        for process in [self.start(share, core=core) for share, core in zip(shares, CORES, strict=True)]:
            self.finish(process)
        return time.perf_counter() - started

    def scored(self, settings: dict[str, str]) -> int:
        self.seconds(["report", "--format", "json"], settings)
        return sum(row["articles"] for row in json.loads((self.folder / "output").read_text()))

    @cached_property
    def _servers(self) -> tuple[str, str]:
        return self.exits.enter_context(services.postgres_server()), self.exits.enter_context(services.kafka_server())

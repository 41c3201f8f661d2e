"""Speaks to the person: messages and progress on stderr, with outside text kept from steering the terminal."""

import io
import json
import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from storage.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def tame(text: str) -> str:
    return _CONTROL.sub(" ", text)


@dataclass(slots=True)
class _Style:
    json: bool = False
    clock: bool = False  # for a daemon, whose lines are read long afterwards


style = _Style()


def say(message: str, level: str = "info") -> None:
    now = datetime.now(UTC).astimezone()
    if style.json:
        line = json.dumps({"time": now.isoformat(timespec="milliseconds"), "level": level, "message": message})
    else:
        line = f"{now:%Y-%m-%d %H:%M:%S} " * style.clock + f"{level}: " * (level != "info") + tame(message)
    sys.stderr.write(line + "\n")  # in one write, so that threads' lines don't mix
    sys.stderr.flush()


def fail(error: BaseException | str) -> None:
    if isinstance(error, OSError) and error.filename:
        error = f"{error.filename}: {str(error.strerror).lower()}"
    say(str(error), "error")


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a log on a full disk mustn't end the role that writes it
            say(record.getMessage(), "warning" if record.levelno > logging.INFO else "info")


def prepare() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    logging.getLogger().addHandler(logging.NullHandler())  # libraries' failures reach us as exceptions
    for package in ("monitor", "consumers", "storage"):
        logging.getLogger(package).addHandler(_Lines())
        logging.getLogger(package).setLevel(logging.INFO)


@contextmanager
def progress(*, shown: bool = True) -> Iterator[Progress]:
    """A bar on a terminal, and elsewhere a line every half minute. A total of 0 is one that isn't known yet."""
    if not (shown and sys.stderr.isatty()) or style.json:
        told = time.monotonic()

        def tell(work: str, done: int, total: int) -> None:
            nonlocal told
            if shown and time.monotonic() - told > 30:
                told = time.monotonic()
                say(f"{work}: {done:,}" + (f" of {total:,}" if total else ""))

        yield tell
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4) as bars:
        task = bars.add_task("Starting", total=None)
        yield lambda work, done, total: bars.update(task, description=work, completed=done, total=total or None)

"""Results for people, on stdout."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache

from rich import box
from rich.console import Console
from rich.table import Column, Table

from monitor.cli.terminal import tame


@cache
def console() -> Console:
    # In a pipe nothing is folded, so that a row stays on one line.
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 10_000)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, numbers: Sequence[str] = ()) -> None:
    columns = (
        Column(name, justify="right" if name in numbers else "left", overflow="fold", no_wrap=name in numbers)
        for name in headers
    )
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        grid.add_row(*("–" if cell is None else f"{cell:,}" if type(cell) is int else tame(str(cell)) for cell in row))
    console().print(grid)


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"

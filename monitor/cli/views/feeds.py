"""The feeds and their health."""

from collections.abc import Iterable

from rich.text import Text

from monitor.cli.data import Row
from monitor.cli.terminal import tame
from monitor.cli.views import console


def show(rows: Iterable[Row]) -> None:
    """Not a table, which would fold addresses and errors."""
    lines = Text()
    for row in rows:
        state = f"{row['entries']:,} listed, {row['waiting']:,} to read"
        polled = row["last_poll"] and f"polled {row['last_poll']:%Y-%m-%d %H:%M} UTC, {state}"
        name = row["outlet"] and row["outlet"] + (f" ({row['group']})" if row["group"] else "")
        first, *others = filter(None, (name, row["url"], polled, row["error"]))
        lines.append(f"{row['health']:9}", "bold red" if row["failures"] else "").append(f"{tame(first)}\n", "bold")
        lines.append("".join(f"{'':9}{tame(line)}\n" for line in others))
    console().print(lines, end="", soft_wrap=True)

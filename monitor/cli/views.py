"""Results for people, on stdout."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from monitor.cli.data import Row
from monitor.cli.terminal import counted, tame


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


def technique_name(label: str) -> str:
    return label.replace("_", " ").replace(",", "/").lower()


def article(record: Row) -> None:
    """Its marked sentences. Brackets show the spans where there is no colour."""
    sentences = record["sentences"]
    flagged = sum(sentence["flagged"] for sentence in sentences)
    counts = f"{flagged} of {counted(len(sentences), 'sentence')} flagged ({flagged / len(sentences):.0%})"
    lines = [
        Text(tame(record["title"]), "bold"),
        Text(tame(f"{record['source']}: {counts} by {record['model']}"), "dim"),
    ]
    lines += [_sentence(record["text"], sentence) for sentence in sentences if sentence["flagged"] or sentence["spans"]]
    console().print(Text("\n").join(lines), end="\n\n", soft_wrap=True)


def _sentence(text: str, sentence: Row) -> Text:
    line = Text()
    line.append(f"{sentence['probability']:5.0%} ", "bold" if sentence["flagged"] else "dim")
    at = sentence["start"]
    for span in sentence["spans"]:
        line.append(tame(text[at : span["start"]]))
        line.append(f"[{tame(text[span['start'] : span['end']])}]", "black on yellow")
        line.append(f"({technique_name(span['technique'])})", "cyan")
        at = span["end"]
    line.append(tame(text[at : sentence["end"]]))
    notes = [
        note for note, holds in (("quoted", sentence["quoted"]), ("not flagged", not sentence["flagged"])) if holds
    ]
    return line.append("".join(f" – {note}" for note in notes), "dim")


def rates(rows: Sequence[Row], *, by_period: bool) -> None:
    figures = ("Articles", "Sentences", "Flagged", "Rate", "95% interval", "Own voice", "Unscored")
    table(
        ["Outlet", *["Period"] * by_period, *figures],
        (
            [
                row["outlet"],
                *[row["period"] or "no date"] * by_period,
                *(row[name] for name in ("articles", "sentences", "flagged")),
                percent(row["rate"]),
                f"{100 * row['low']:.1f}–{row['high']:.1%}" if row["articles"] else None,
                percent(row["own_voice_rate"]),
                row["unscored"],
            ]
            for row in rows
        ),
        numbers=figures,
    )
    if model := rows[0]["model"]:
        console().print(
            f"\nRate: the share of sentences that {model} flags. Own voice leaves quotations out.", style="dim"
        )

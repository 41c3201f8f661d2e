"""Rates, their corrections and comparisons."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from monitor.cli.data import Row
from monitor.cli.terminal import tame
from monitor.cli.views import console, percent, table
from storage.review.correction import ENOUGH_FOR_SHARE

_FIGURES = ("Articles", "Sentences", "Rate", "95% interval", "Own voice", "Unscored")
_CORRECTED = ("Labels", "Needs", "Corrected", "95% interval", "Precision", "Recall")


def report(rows: Sequence[Row], *, by_period: bool) -> None:
    """A trend has a table for each outlet, since a name and a period don't both fit in 80 columns."""
    if by_period:
        for outlet, periods in groupby(rows, itemgetter("outlet")):
            console().print(tame(outlet), style="bold")
            _rates_table("Period", ((row["period"] or "no date", row) for row in periods))
    else:
        _rates_table("Outlet", ((row["outlet"], row) for row in rows))
    _rates_legend(rows)


def corrections(rows: Sequence[Row], *, by_period: bool) -> None:
    """Rows with the same note share its line under the table."""
    console().print("\nCorrected by your labels", style="bold")
    shown = [(f"{row['outlet']}, {row['period'] or 'no date'}" if by_period else row["outlet"], row) for row in rows]
    if by_period:  # most periods have none
        shown = [(name, row) for name, row in shown if row["labels"]] or shown[-1:]
    table(["Outlet", *_CORRECTED], ([name, *_corrected(row)] for name, row in shown), numbers=_CORRECTED)
    console().print()
    noted = defaultdict(list)
    for name, row in shown:
        if row["corrected_note"] and (rest := re.sub(r"^needs \d+ more labels?(; |$)", "", row["corrected_note"])):
            noted[rest].append(name)
    for note, names in noted.items():
        console().print(tame(f"{'Every row' if len(names) == len(shown) > 1 else '; '.join(names)}: {note}."))
    console().print("Corrected: share of these sentences that your reviewers would mark.", style="dim")
    console().print(f"Precision needs {ENOUGH_FOR_SHARE} labels on flags, and recall as many yeses.", style="dim")


def _corrected(row: Row) -> list[object]:
    interval = None if row["corrected_rate"] is None else _interval(row["corrected_low"], row["corrected_high"])
    shares = (None if row[name] is None else f"{row[name]:.0%}" for name in ("precision", "recall"))
    return [row["labels"], row["labels_needed"] or None, percent(row["corrected_rate"]), interval, *shares]


def _interval(low: float, high: float) -> str:
    return f"{100 * low:.1f}–{high:.1%}"


def comparison(names: Sequence[str], compared: Row) -> None:
    sides = compared["first"], compared["second"]
    _rates_table("", zip(names, sides, strict=True))
    if compared["difference"] is None:
        console().print("There is no difference to give: one side has no scored article.")
    else:
        difference, low, high = (f"{100 * compared[name]:+.1f}" for name in ("difference", "low", "high"))
        unclear = "Too few articles to tell." if compared["thin"] else "That could be chance."
        verdict = "That is more than chance." if compared["clear"] else unclear
        console().print(f"Difference: {difference} points (95% interval {low} to {high}). {verdict}")
    _rates_legend(sides)


def _rates_table(header: str, rows: Iterable[tuple[str, Row]]) -> None:
    table([header, *_FIGURES], ([name, *_figures(row)] for name, row in rows), numbers=_FIGURES)
    console().print()


def _rates_legend(rows: Sequence[Row]) -> None:
    if model := rows[0]["model"]:
        console().print(f"Rate: share of sentences that {model} flags.", style="dim")
        console().print("Own voice omits quotations; with --own-voice it is the rate.", style="dim")
    if any(row["thin"] and row["articles"] for row in rows):
        console().print("~ marks a rate from too few articles to be ranked.", style="dim")


def _figures(row: Row) -> list[object]:
    rate = interval = None
    if row["articles"]:
        rate = f"{'~' * row['thin']}{row['rate']:.1%}"
        interval = _interval(row["low"], row["high"])
    return [row["articles"], row["sentences"], rate, interval, percent(row["own_voice_rate"]), row["unscored"]]

"""The difference between two outlets' rates, or two periods'."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from sqlalchemy import Connection

from storage.errors import BadInput
from storage.records import Record
from storage.reports.filters import Filters
from storage.reports.intervals import difference_interval
from storage.reports.periods import bounds
from storage.reports.rates import Rate, pooled
from storage.reports.selection import Selection, has_score
from storage.tables.results import articles

_OF_A_SIDE = ("articles", "sentences", "flagged", "rate", "low", "high", "own_voice_rate", "unscored")


@dataclass(frozen=True)
class Comparison:
    first: Rate
    second: Rate
    difference: float | None  # the first rate less the second; None if either is missing
    low: float | None
    high: float | None
    thin: bool
    clear: bool  # neither side is thin, and the interval leaves out zero

    def as_row(self, first_name: str, second_name: str) -> Record:
        row = vars(self) | {"first": first_name, "second": second_name}
        for side, rate in (("first", self.first), ("second", self.second)):
            row |= {f"{side}_{name}": getattr(rate, name) for name in _OF_A_SIDE}
        return row | {"model": self.first.model}


def compare(connection: Connection, pairs: Iterable[tuple[Filters, Filters]]) -> list[Comparison]:
    rate_of = cache(partial(pooled, connection))
    found = []
    for first, second in pairs:
        if _overlap(connection, first, second):
            raise BadInput("the two sides share articles: choose different outlets, or days that don't overlap")
        found.append(_difference(rate_of(first), rate_of(second)))
    return found


def _difference(a: Rate, b: Rate) -> Comparison:
    thin = a.thin or b.thin
    if a.rate is None or a.low is None or a.high is None or b.rate is None or b.low is None or b.high is None:
        return Comparison(a, b, None, None, None, thin, clear=False)
    low, high = difference_interval((a.low, a.rate, a.high), (b.low, b.rate, b.high))
    return Comparison(a, b, a.rate - b.rate, low, high, thin, clear=not thin and not low <= 0 <= high)


def _overlap(connection: Connection, first: Filters, second: Filters) -> bool:
    """The interval holds for separate samples only."""
    starts, ends = zip(bounds(first), bounds(second), strict=True)
    names = [{name.casefold() for name in side.outlet} for side in (first, second)]
    if max(starts) >= min(ends) or (all(names) and names[0].isdisjoint(names[1])):
        return False
    a, b = (Selection(connection, side).articles(articles.c.id).where(has_score) for side in (first, second))
    return connection.scalar(a.intersect(b).limit(1)) is not None

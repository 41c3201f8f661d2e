"""Outlets' rates by period, as charts.js draws them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection

from storage.reports import known
from storage.reports.filters import Filters
from storage.reports.periods import Period
from storage.reports.rates import Rate, rates, with_gaps

# One misdated article would otherwise stretch a chart over centuries.
MOST_PERIODS = 400
SPARK_PERIODS = 24
_DAYS = {"day": 1, "week": 7, "month": 30.44}


@dataclass(frozen=True, slots=True)
class Trend:
    every: Period
    rows: list[Rate]  # all that have articles, the undated too
    periods: list[str]  # those that are drawn, gaps included
    drawn: dict[str, list[Rate]]  # by outlet, a row for each of those

    @property
    def is_cut(self) -> bool:
        return any(row.period and row.period < self.periods[0] for row in self.rows)

    def label(self, period: str) -> str:
        day = date.fromisoformat(period)
        return f"{day:%b %Y}" if self.every == "month" else f"{day.day} {day:%b %Y}"

    def chart(self, outlets: Sequence[str], *, small: bool = False, links: Sequence[str] = ()) -> dict[str, Any]:
        """Small charts share a scale. The bands of thin samples may run off the top, or they would flatten the rest."""
        series = {outlet: self.drawn.get(outlet, []) for outlet in outlets}
        rows = [row for rows in (self.drawn if small else series).values() for row in rows]
        return {
            "periods": [self.label(period) for period in self.periods],
            "series": [{"name": name, "points": list(map(_point, rows))} for name, rows in series.items() if rows],
            "top": scale(row.rate if small or row.thin else row.high for row in rows),
            "small": small,
            "links": list(links) if any(links) else None,
        }


def trend(connection: Connection, filters: Filters, every: Period | None, most: int = MOST_PERIODS) -> Trend:
    every = every or fitting_period(connection, filters)
    rows = rates(connection, filters, every)
    dated = [(date.fromisoformat(row.period), row) for row in rows if row.period]
    last = max((day for day, _ in dated), default=date.min)
    recent = [row for day, row in dated if (last - day).days < (most - 0.5) * _DAYS[every]]
    drawn = {outlet: list(own) for outlet, own in groupby(with_gaps(recent, every), attrgetter("outlet"))}
    return Trend(every, rows, [str(row.period) for row in next(iter(drawn.values()), [])], drawn)


def fitting_period(connection: Connection, filters: Filters) -> Period:
    first, last = known.days(connection, filters.zone) or (date.max, date.min)
    days = (min(last, filters.until or last) - max(first, filters.since or first)).days
    return "day" if days < 32 else "week" if days < 200 else "month"


def scale(shares: Iterable[float | None]) -> float:
    """The next 5% above them all."""
    return min(1, (math.floor(20 * max(filter(None, shares), default=0)) + 1) / 20)


def _point(row: Rate) -> dict[str, object] | None:
    if row.rate is None:
        return None
    return {"rate": row.rate, "low": row.low, "high": row.high, "articles": row.articles, "thin": row.thin}

"""Outlets' rates by period, as charts.js draws them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection

from monitor.web.chart_period import DAYS_IN, rates_by
from storage.reports.filters import Filters
from storage.reports.periods import Period
from storage.reports.rates import Rate, with_gaps

# One misdated article would otherwise stretch a chart over centuries.
MOST_PERIODS: dict[Period, int] = {"day": 366, "week": 260, "month": 240, "year": 40}
USUAL_PERIODS = 62  # where the reader chose no step
SPARK_PERIODS = 24


@dataclass(frozen=True)
class Trend:
    every: Period
    rows: list[Rate]  # all that have articles, the undated too
    periods: list[str]  # those that are drawn, gaps included
    drawn: dict[str, list[Rate]]  # by outlet, a row for each of those

    @property
    def is_cut(self) -> bool:
        return any(row.period and row.period < self.periods[0] for row in self.rows)

    @cached_property
    def _shared_top(self) -> float:
        return scale(row.rate for rows in self.drawn.values() for row in rows)

    def label(self, period: str) -> str:
        day = date.fromisoformat(period)
        return {"year": str(day.year), "month": f"{day:%b %Y}"}.get(self.every, f"{day.day} {day:%b %Y}")

    def chart(self, outlets: Sequence[str], *, small: bool = False, links: Sequence[str] = ()) -> dict[str, Any]:
        """Small charts share a scale."""
        series = {outlet: self.drawn.get(outlet, []) for outlet in outlets}
        return {
            "periods": [self.label(period) for period in self.periods],
            "series": [{"name": name, "points": list(map(_point, rows))} for name, rows in series.items() if rows],
            "top": self._shared_top if small else top([row for rows in series.values() for row in rows]),
            "small": small,
            "links": list(links) if any(links) else None,
        }


def trend(connection: Connection, filters: Filters, every: Period | None, most: int | None = None) -> Trend:
    most = most or (None if every else USUAL_PERIODS)
    every, rows = rates_by(connection, filters, every)
    most = min(most or MOST_PERIODS[every], MOST_PERIODS[every])
    dated = [(date.fromisoformat(row.period), row) for row in rows if row.period]
    last = max((day for day, _ in dated), default=date.min)
    recent = [row for day, row in dated if (last - day).days < (most - 0.5) * DAYS_IN[every]]
    drawn = {outlet: list(own) for outlet, own in groupby(with_gaps(recent, every), attrgetter("outlet"))}
    return Trend(every, rows, [str(row.period) for row in next(iter(drawn.values()), [])], drawn)


def top(rows: Sequence[Rate]) -> float:
    """Of a scale. A thin sample's interval may run off it, or it would flatten the rest; but not if all are thin."""
    framed = [row for row in rows if not row.thin] or rows
    return scale([*(row.high for row in framed), *(row.rate for row in rows)])


def scale(shares: Iterable[float | None]) -> float:
    """The next 5% above them all."""
    return min(1, (math.floor(20 * max(filter(None, shares), default=0)) + 1) / 20)


def _point(row: Rate) -> dict[str, object] | None:
    if row.rate is None:
        return None
    return {"rate": row.rate, "low": row.low, "high": row.high, "articles": row.articles, "thin": row.thin}

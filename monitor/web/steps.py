"""The steps of a chart: the query layer's periods, and years, without which a long archive is all thin samples."""

from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import accumulate, pairwise
from statistics import median
from typing import Literal

from sqlalchemy import Connection

from storage.reports.filters import Filters
from storage.reports.periods import Period, last_day
from storage.reports.rates import Rate, rates, with_gaps

Step = Period | Literal["year"]
DAYS_IN: dict[Step, float] = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}


def days_of(period: str, every: Step, filters: Filters) -> dict[str, date]:
    """Those that the filters leave, so that a link leads to the very sentences that were counted."""
    first = date.fromisoformat(period)
    last = date(first.year, 12, 31) if every == "year" else last_day(first, every)
    return {"since": max(first, filters.since or first), "until": min(last, filters.until or last)}


def rates_by(connection: Connection, filters: Filters, every: Step | None) -> tuple[Step, list[Rate]]:
    """With no step given, it takes one that fits."""
    every = every or _fitting(connection, filters)
    if every != "year":
        return every, rates(connection, filters, every)
    monthly = rates(connection, filters, "month")
    yearly = [
        replace(row, period=year, rank=None)
        for year in {f"{row.period[:4]}-01-01" for row in monthly if row.period}
        for row in rates(connection, filters.but(**days_of(year, every, filters)))
    ]
    undated = [row for row in monthly if not row.period]
    return every, sorted(yearly + undated, key=lambda row: (row.outlet, row.period or "~"))


def filled(rows: list[Rate], every: Step) -> list[Rate]:
    """With a row for each gap."""
    if every != "year":
        return with_gaps(rows, every)
    return [row for row in with_gaps(rows, "month") if str(row.period).endswith("-01-01")]


def _fitting(connection: Connection, filters: Filters) -> Step:
    """By the span of the latest nine articles in ten, since most feeds also list a few old ones."""
    counts: Counter[date] = Counter()
    for row in rates(connection, filters, "month"):
        if row.period:
            counts[date.fromisoformat(row.period)] += row.articles
    months = sorted(counts, reverse=True)
    so_far = accumulate(counts[month] for month in months)
    first = next((month for month, count in zip(months, so_far, strict=True) if count >= 0.9 * counts.total()), None)
    if first is None:
        return "day"
    days = (months[0] - first).days
    if days < 32 and _is_daily(rates(connection, filters.but(since=max(first, filters.since or first)), "day")):
        return "day"
    return "week" if days < 200 else "month" if days < 1_500 else "year"


def _is_daily(rows: list[Rate]) -> bool:
    """Whether a chart by day would be more line than gap."""
    days = sorted({date.fromisoformat(row.period) for row in rows if row.period})
    return len(days) < 2 or median((later - day).days for day, later in pairwise(days)) <= 1

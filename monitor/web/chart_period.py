"""The step of a chart, and the days behind each of its points."""

from collections import Counter
from datetime import date
from itertools import accumulate, pairwise
from statistics import median

from sqlalchemy import Connection

from storage.reports.filters import Filters
from storage.reports.periods import Period, last_day
from storage.reports.rates import Rate, rates

DAYS_IN: dict[Period, float] = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}


def days_of(period: str, every: Period, filters: Filters) -> dict[str, date]:
    """Those that the filters leave, so that a link leads to the very sentences that were counted."""
    first = date.fromisoformat(period)
    last = last_day(first, every)
    return {"since": max(first, filters.since or first), "until": min(last, filters.until or last)}


def rates_by(connection: Connection, filters: Filters, every: Period | None) -> tuple[Period, list[Rate]]:
    """With no step given, it takes one that fits."""
    every = every or _fitting(connection, filters)
    return every, rates(connection, filters, every)


def _fitting(connection: Connection, filters: Filters) -> Period:
    """By the span of the latest nine articles in ten, since most feeds also list a few old ones."""
    # Years first: a long archive has many months to fetch.
    if _span(rates(connection, filters, "year"))[1] > 1_500:
        return "year"
    first, days = _span(rates(connection, filters, "month"))
    if first is None:
        return "day"
    if days < 32 and _is_daily(rates(connection, filters.but(since=max(first, filters.since or first)), "day")):
        return "day"
    return "week" if days < 200 else "month" if days < 1_500 else "year"


def _span(rows: list[Rate]) -> tuple[date | None, int]:
    """The period in which the latest nine articles in ten begin, and the days from it to the last period."""
    counts: Counter[date] = Counter()
    for row in rows:
        if row.period:
            counts[date.fromisoformat(row.period)] += row.articles
    periods = sorted(counts, reverse=True)
    so_far = accumulate(counts[period] for period in periods)
    first = next((one for one, count in zip(periods, so_far, strict=True) if count >= 0.9 * counts.total()), None)
    return first, (periods[0] - first).days if first else 0


def _is_daily(rows: list[Rate]) -> bool:
    """Whether a chart by day would be more line than gap."""
    days = [(row.outlet, date.fromisoformat(row.period)) for row in rows if row.period]
    gaps = [(later - day).days for (outlet, day), (same, later) in pairwise(days) if outlet == same]
    return not gaps or median(gaps) <= 1

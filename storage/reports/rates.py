"""Each outlet's rate of flagged sentences, over all time or by period."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import BigInteger, ColumnElement, Connection, cast, func, null, select

from storage.reports.filters import Filters, with_scores
from storage.reports.intervals import Sums, interval
from storage.scores import in_force
from storage.tables import articles, outlets, scores

Period = Literal["day", "week", "month"]


@dataclass(frozen=True, slots=True)
class Rate:
    """A figure that has nothing under it is None, never zero."""

    outlet: str
    group: str | None
    period: str | None  # its first day, in UTC; None over all time, and for articles with no date
    articles: int
    sentences: int
    flagged: int
    rate: float | None
    low: float | None
    high: float | None
    own_voice_rate: float | None
    unscored: int
    model: str | None


def rates(connection: Connection, filters: Filters, every: Period | None = None) -> list[Rate]:
    """By outlet and period, or with no period the highest rate first."""
    period = _first_day(connection, every) if every else null()
    s, f = cast(scores.c.sentences, BigInteger), cast(scores.c.flagged, BigInteger)
    summed = (s, f, s * s, s * f, f * f, scores.c.own_sentences, scores.c.own_flagged)
    query = (
        select(articles.c.outlet, outlets.c.group_name, period.label("period"), func.count(), func.count(scores.c.id))
        .add_columns(*(func.coalesce(func.sum(column), 0) for column in summed))
        .select_from(with_scores)
        .where(*filters.conditions())
        .group_by(articles.c.outlet, outlets.c.group_name, *(["period"] if every else []))
    )
    model = in_force(connection)
    found = [_rate(row, model.name if model else None) for row in connection.execute(query)]
    if every:
        return sorted(found, key=lambda row: (row.outlet.casefold(), row.outlet, row.period or "~"))
    return sorted(found, key=lambda row: (row.rate is None, -(row.rate or 0), row.outlet))


def _rate(row: Sequence[Any], model: str | None) -> Rate:
    outlet, group, period, stored, *counts = row
    *moments, own_sentences, own_flagged = map(int, counts)
    sums = Sums(*moments)
    low, high = interval(sums) if sums.s else (None, None)
    return Rate(
        outlet=outlet,
        group=group,
        period=period,
        articles=sums.articles,
        sentences=sums.s,
        flagged=sums.f,
        rate=sums.f / sums.s if sums.s else None,
        low=low,
        high=high,
        own_voice_rate=own_flagged / own_sentences if own_sentences else None,
        unscored=stored - sums.articles,
        model=model,
    )


def _first_day(connection: Connection, every: Period) -> ColumnElement[Any]:
    """Weeks start on Monday."""
    if connection.dialect.name == "sqlite":
        steps = {"day": [], "week": ["-6 days", "weekday 1"], "month": ["start of month"]}[every]
        # Without the fraction, which SQLite would round up into the next day.
        return func.date(func.substr(articles.c.published, 1, 10), *steps)
    return func.to_char(func.date_trunc(every, func.timezone("UTC", articles.c.published)), "YYYY-MM-DD")

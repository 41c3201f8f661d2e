"""The sums under a rate, by outlet and period.

They come from the `sums` table where the filters allow it, and from the articles otherwise. That table is in UTC, so a
period elsewhere is its nearest whole months or days, corrected at each end by finer sums. Single articles correct what
is left, which happens only with the odd offsets that zones had before 1980.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from operator import add
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import (
    CTE,
    BigInteger,
    Connection,
    FromClause,
    Integer,
    Select,
    and_,
    cast,
    column,
    func,
    literal,
    select,
    true,
    values,
)

from storage.batches import batched
from storage.database import answers
from storage.reports import periods
from storage.reports.filters import Filters
from storage.reports.periods import Period
from storage.reports.selection import Condition, Selection
from storage.tables.base import Moment
from storage.tables.results import ALL_TIME, DAY, MOMENTS, MONTH, QUARTER_HOUR, articles, sums

SUMMED = ("stored", *MOMENTS, *(f"own_{name}" for name in MOMENTS))
_KEPT_APART = {"outlet", "group", "kind", "since", "until", "zone", "own_voice"}  # the filters that `sums` can answer
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)
_NO_PERIOD = 0
_AT_A_TIME = 500  # stretches; a statement's parameters are limited


Key = tuple[str, date | None]  # the outlet, and the period's first day
Totals = dict[Key, list[int]]


class Stretch(NamedTuple):
    """Seconds since 1970 that are added to a period, or taken from it."""

    period: int  # the ordinal of its first day
    start: int
    end: int
    sign: int = 1


def totals(connection: Connection, filters: Filters, every: Period | None) -> Totals:
    """The values of `SUMMED`, wherever there is an article. A page asks for several, and the articles are read once."""
    known = answers(connection)
    if not _is_kept(filters) and (every == "year" or (every is None and (filters, "month") in known)):
        by_month = totals(connection, filters, "month").items()
        return _added(
            ((outlet, periods.first_day(month, every) if month and every else None), part)
            for (outlet, month), part in by_month
        )
    if (filters, every) not in known:
        rows = (list(row) for query in _queries(connection, filters, every) for row in connection.execute(query))
        known[filters, every] = _added(
            ((outlet, date.fromordinal(period) if period else None), part) for outlet, period, *part in rows
        )
    return dict(known[filters, every])


def _added(parts: Iterable[tuple[Key, Sequence[int]]]) -> Totals:
    found: Totals = {}
    for key, part in parts:
        found[key] = list(map(add, found[key], part)) if key in found else list(part)
    return {key: total for key, total in found.items() if total[0]}


def _is_kept(filters: Filters) -> bool:
    return {name for name, _ in filters.named()} <= _KEPT_APART


def _queries(connection: Connection, filters: Filters, every: Period | None) -> Iterator[Select[Any]]:
    selection = Selection(connection, filters)
    is_dated = bool(filters.since or filters.until)
    if not every and not is_dated:
        always = [Stretch(_NO_PERIOD, 0, 1)]
        yield _of_sums(connection, selection, ALL_TIME, always) if _is_kept(filters) else _of_articles(selection)
        return
    if not is_dated:
        yield _of_articles(selection, articles.c.published.is_(None))
    stretches = _stretches(connection, filters, every)
    if _is_kept(filters):
        for grain in _grains(every):
            whole, stretches = _rounded(stretches, grain)
            yield from (_of_sums(connection, selection, grain, batch) for batch in batched(whole, _AT_A_TIME))
        # What is left can lie outside the chosen days, to be taken away.
        selection = Selection(connection, filters.but(since=None, until=None))
    yield from (_of_articles(selection, stretches=batch) for batch in batched(stretches, _AT_A_TIME))


def _grains(every: Period | None) -> tuple[int, ...]:
    return (DAY, QUARTER_HOUR) if every in ("day", "week") else (MONTH, DAY, QUARTER_HOUR)


def _stretches(connection: Connection, filters: Filters, every: Period | None) -> list[Stretch]:
    """One for each period that may have an article, cut to the chosen days."""
    start, end = map(_seconds, periods.bounds(filters))
    if not every:
        return [Stretch(_NO_PERIOD, start, end)]
    zone = ZoneInfo(filters.zone)
    grain = _grains(every)[0]
    kept = select(sums.c.start).where(sums.c.grain == grain, sums.c.start > start - grain, sums.c.start < end)
    firsts = {
        periods.first_day(_moment(second).astimezone(zone).date(), every)
        for begins in connection.scalars(kept.distinct())
        for second in (begins, begins + grain // 2, begins + grain - 1)
    }
    found = []
    for first in sorted(firsts):
        begins, ends = (_seconds(periods.midnight(day, zone.key)) for day in (first, periods.following(first, every)))
        if max(begins, start) < min(ends, end):
            found.append(Stretch(first.toordinal(), max(begins, start), min(ends, end)))
    return found


def _rounded(stretches: Sequence[Stretch], grain: int) -> tuple[list[Stretch], list[Stretch]]:
    """Stretches of whole grains, and the corrections that make them exact."""
    whole, rest = [], []
    for period, start, end, sign in stretches:
        near_start, near_end = _nearest(start, grain), _nearest(end, grain)
        if near_start < near_end:
            whole.append(Stretch(period, near_start, near_end, sign))
        for a, b in ((start, near_start), (near_end, end)):
            if a != b:
                rest.append(Stretch(period, min(a, b), max(a, b), sign if a < b else -sign))
    return whole, rest


def _nearest(second: int, grain: int) -> int:
    """The nearest start of a grain."""
    later = second + grain // 2
    return _seconds(_moment(later // DAY * DAY).replace(day=1)) if grain == MONTH else later // grain * grain


def _of_sums(connection: Connection, selection: Selection, grain: int, stretches: Sequence[Stretch]) -> Select[Any]:
    within = _table(stretches, BigInteger())
    inside: Condition = and_(
        sums.c.grain == grain, sums.c.start >= within.c.start, sums.c.start < within.c.end, *selection.of_outlets(sums)
    )
    kept: FromClause = sums
    if connection.dialect.name == "postgresql":  # which would otherwise try every row against every stretch
        kept, inside = select(sums).where(inside).correlate(within).offset(0).lateral(), true()
    summed: list[Any] = [kept.c[name] for name in SUMMED]
    if selection.filters.own_voice:  # an article that is all quotation isn't counted
        summed = [kept.c.stored - kept.c.articles + kept.c.own_articles, *2 * summed[-len(MOMENTS) :]]
    return (
        select(kept.c.outlet, within.c.period, *(_sum(value * within.c.sign) for value in summed))
        .join_from(within, kept, inside)
        .group_by(kept.c.outlet, within.c.period)
    )


def _of_articles(selection: Selection, *conditions: Any, stretches: Sequence[Stretch] = ()) -> Select[Any]:
    query = selection.articles(articles.c.outlet, *selection.counts())
    if stretches:
        within = _table([(period, _moment(a), _moment(b), sign) for period, a, b, sign in stretches], Moment())
        inside = (articles.c.published >= within.c.start) & (articles.c.published < within.c.end)
        query = query.join(within, inside).add_columns(within.c.period, within.c.sign)
    else:
        query = query.add_columns(literal(_NO_PERIOD).label("period"), literal(1).label("sign"))
    # Materialised, or a count that is a subquery would be run again for each product.
    outlet, s, f, own_s, own_f, period, sign = query.where(*conditions).cte().prefix_with("MATERIALIZED").c
    summed = (1, *_moments(s, f), *_moments(own_s, own_f))
    return select(outlet, period, *(_sum(sign * value) for value in summed)).group_by(outlet, period)


def _moments(s: Any, f: Any) -> tuple[Any, ...]:
    return cast(s > 0, Integer), s, f, s * s, s * f, f * f


def _table(rows: Sequence[tuple[Any, ...]], time: Any) -> CTE:
    columns = column("period", Integer), column("start", time), column("end", time), column("sign", Integer)
    return values(*columns).data(rows).cte("stretches")


def _sum(value: Any) -> Any:
    return cast(func.sum(value), BigInteger)


def _seconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _SECOND


def _moment(seconds: int) -> datetime:
    return _EPOCH + seconds * _SECOND

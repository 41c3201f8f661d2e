"""The rule of the kind `dark`: an outlet that has given no article for far longer than usual."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import Connection

from consumers.alerting.rules import Rule
from storage.alerting import timelines
from storage.alerting.alerts import Alert
from storage.reports.filters import Filters
from storage.reports.rates import ENOUGH_ARTICLES
from storage.reports.selection import Selection

USUAL = timedelta(days=28)
FACTOR = 3
SHORTEST = timedelta(hours=12)
WEEK, LONG_WEEKEND = timedelta(days=7), timedelta(days=4)


def allowance(rule: Rule, times: Sequence[datetime]) -> timedelta | None:
    """How long a silence may last after these articles; None with too few to tell."""
    if len(times) < ENOUGH_ARTICLES:
        return None
    # Weekends come again, and an earlier outage doesn't.
    second_longest = sorted(after - before for before, after in pairwise(times))[-2]
    return max((rule.factor or FACTOR) * second_longest, SHORTEST if times[-1] - times[0] > 2 * WEEK else LONG_WEEKEND)


def current(connection: Connection, rule: Rule) -> Iterator[Alert]:
    """Only the time in which an outlet's feeds were polled counts, so a stopped fetcher darkens none."""
    selection = Selection(connection, rule.filters())
    for outlet, (first_poll, last_poll) in timelines.watched(connection).items():
        times = timelines.latest(connection, outlet, ENOUGH_ARTICLES)
        if not times or (silent := last_poll - max(times[-1], first_poll)) <= SHORTEST:
            continue
        times = max(times, timelines.latest(connection, outlet, since=times[-1] - USUAL), key=len)
        is_chosen = timelines.has_outlet(connection, selection, outlet)
        if is_chosen and (allowed := allowance(rule, times)) and silent > allowed:
            yield _alert(rule, outlet, times, last_poll)


def replay(connection: Connection, rule: Rule, filters: Filters) -> Iterator[Alert]:
    for outlet, points in timelines.points(connection, Selection(connection, filters)).items():
        times = [point.published for point in points]
        for count, (last, following) in enumerate(pairwise(times), 1):
            if following - last > SHORTEST:
                before = times[min(bisect_left(times, last - USUAL), max(0, count - ENOUGH_ARTICLES)) : count]
                if (allowed := allowance(rule, before)) and following - last > allowed:
                    yield _alert(rule, outlet, before, last + allowed)
    yield from current(connection, rule)


def _alert(rule: Rule, outlet: str, times: Sequence[datetime], now: datetime) -> Alert:
    last = times[-1]
    detail = (
        f"Its last readable article is from {last:%Y-%m-%d %H:%M} UTC, when it had given {len(times):,} in "
        f"{_in_words(last - times[0])}. It may have stopped, or its feeds or pages may be failing."
    )
    headline = f"no articles for {_in_words(now - last)}"
    return Alert(rule.alert_id(outlet, last.isoformat()), rule.name, rule.kind, now, outlet, headline, detail)


def _in_words(stretch: timedelta) -> str:
    hours = stretch / timedelta(hours=1)
    return f"{hours:.0f} hours" if hours < 72 else f"{hours / 24:.0f} days"

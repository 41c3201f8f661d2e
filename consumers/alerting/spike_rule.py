"""The rule of the kind `spike`: an outlet's last three days, against the four weeks before them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from math import sqrt
from operator import add, sub
from typing import NamedTuple

from sqlalchemy import Connection

from consumers.alerting.rules import Rule
from storage.alerting import alerts, timelines
from storage.alerting.alerts import Alert
from storage.alerting.timelines import Point
from storage.reports.filters import Filters
from storage.reports.rates import ENOUGH_ARTICLES
from storage.reports.selection import Selection

RECENT, USUAL = timedelta(days=3), timedelta(days=28)
QUIET_AFTER = timedelta(days=7)
FACTOR = 1.5
FEWEST_USUAL = 3 * ENOUGH_ARTICLES
FEWEST_FLAGGED = 20  # with fewer, as for a rare technique, the normal approximation raises false alarms
STANDARD_ERRORS = 3.5  # it is asked many times a day; benchmarks.spikes shows what this gives over a year


class Totals(NamedTuple):
    articles: int = 0
    sentences: int = 0
    flagged: int = 0
    rates: float = 0  # each article's own
    squares: float = 0


class Timeline:
    def __init__(self, points: Sequence[Point]) -> None:
        self.times = [point.published for point in points]
        each = (Totals(1, s, f, f / s, (f / s) ** 2) if s else Totals() for _, s, f in points)
        self._totals = list(accumulate(each, lambda a, b: Totals(*map(add, a, b)), initial=Totals()))

    def between(self, start: datetime, end: datetime) -> Totals:
        before, after = (self._totals[bisect_right(self.times, moment)] for moment in (start, end))
        return Totals(*map(sub, after, before))


def _is_beyond_chance(recent: Totals, usual: Totals) -> bool:
    """Each article counts once, so that a long one is no spike by itself."""
    both = Totals(*map(add, recent, usual))
    variance = max(0, both.squares / both.articles - (both.rates / both.articles) ** 2)
    error = sqrt(variance * (1 / recent.articles + 1 / usual.articles))
    return recent.rates / recent.articles - usual.rates / usual.articles > STANDARD_ERRORS * error


def spike(rule: Rule, outlet: str, timeline: Timeline, now: datetime) -> Alert | None:
    recent, usual = timeline.between(now - RECENT, now), timeline.between(now - RECENT - USUAL, now - RECENT)
    if recent.articles < ENOUGH_ARTICLES or usual.articles < FEWEST_USUAL or recent.flagged < FEWEST_FLAGGED:
        return None
    rate, usual_rate = recent.flagged / recent.sentences, usual.flagged / usual.sentences
    if rate < (rule.factor or FACTOR) * usual_rate or not _is_beyond_chance(recent, usual):
        return None
    headline = f"the rate has risen from {usual_rate:.1%} to {rate:.1%}"
    detail = (
        f"{rate:.1%} flagged in its own voice, in {recent.articles:,} articles of the last {RECENT.days} days; "
        f"{usual_rate:.1%} in {usual.articles:,} articles of the {USUAL.days} days before."
    )
    return Alert(rule.alert_id(outlet, now.isoformat()), rule.name, rule.kind, now, outlet, headline, detail, rate)


def current(connection: Connection, rule: Rule, now: datetime) -> Iterator[Alert]:
    """A backlog or an import can tell what is usual, but is never the spike."""
    found = timelines.points(connection, Selection(connection, rule.filters()), now - RECENT - USUAL, now - RECENT)
    for outlet, points in found.items():
        if alert := spike(rule, outlet, Timeline(points), now):
            yield alert


def is_repeat(connection: Connection, alert: Alert) -> bool:
    return alerts.raised_since(connection, alert.rule, alert.outlet, alert.raised - QUIET_AFTER)


def over_time(rule: Rule, outlet: str, points: Sequence[Point]) -> Iterator[Alert]:
    """Looks after each article."""
    timeline, last = Timeline(points), None
    for now in timeline.times:
        if (last is None or now - last >= QUIET_AFTER) and (alert := spike(rule, outlet, timeline, now)):
            last = now
            yield alert


def replay(connection: Connection, rule: Rule, filters: Filters) -> Iterator[Alert]:
    for outlet, points in timelines.points(connection, Selection(connection, filters)).items():
        yield from over_time(rule, outlet, points)

"""When each outlet's articles came, for the rules that watch an outlet over time."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from storage.reports.selection import Selection, has_score
from storage.tables.fetching import feeds, polls
from storage.tables.results import articles


class Point(NamedTuple):
    published: datetime
    sentences: int  # in its own voice
    flagged: int


def points(connection: Connection, selection: Selection, *conditions: ColumnElement[bool]) -> dict[str, list[Point]]:
    """The scored and dated articles by outlet, oldest first."""
    query = selection.articles(articles.c.outlet, articles.c.published, *selection.counts()[2:])
    found = defaultdict(list)
    for row in connection.execute(query.where(has_score, articles.c.published.is_not(None), *conditions)):
        found[row.outlet].append(Point(row.published, row.own_sentences, row.own_flagged))
    return {outlet: sorted(its_points) for outlet, its_points in found.items()}


def latest(connection: Connection, outlet: str, count: int = 1, since: datetime | None = None) -> list[datetime]:
    """When its last `count` readable articles were published, or all those `since`; oldest first."""
    query = select(articles.c.published).where(articles.c.outlet == outlet, articles.c.reason.is_(None))
    query = (
        query.where(articles.c.published >= since)
        if since
        else query.where(articles.c.published.is_not(None)).limit(count)
    )
    return list(connection.scalars(query.order_by(articles.c.published.desc())))[::-1]


def watched(connection: Connection) -> dict[str, tuple[datetime, datetime]]:
    """For each outlet with a feed, the first poll on record and the last."""
    first = select(func.min(polls.c.started)).where(polls.c.feed_id == feeds.c.id).scalar_subquery()
    query = select(feeds.c.outlet, func.min(first), func.max(feeds.c.last_poll)).group_by(feeds.c.outlet)
    return {outlet: (first, last) for outlet, first, last in connection.execute(query) if outlet and first}

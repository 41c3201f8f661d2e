"""When each outlet's articles came, for the rules that watch an outlet over time."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from storage.reports.selection import Selection, has_score
from storage.tables.fetching import feeds, polls
from storage.tables.results import articles


class Point(NamedTuple):
    published: datetime
    sentences: int  # in its own voice
    flagged: int


class Counted(NamedTuple):
    article_id: str
    when: datetime
    sentences: int  # in its own voice
    flagged: int


def counted(connection: Connection, selection: Selection, article_id: str | None = None) -> list[Counted]:
    """Every scored article, or that one if it is chosen."""
    counts, when = selection.counts(), func.coalesce(articles.c.published, articles.c.revised)
    query = selection.articles(articles.c.id, when, counts.own_sentences, counts.own_flagged).where(has_score)
    return list(
        map(Counted._make, connection.execute(query.where(articles.c.id == article_id) if article_id else query))
    )


def is_news(connection: Connection, article_id: str, stale: timedelta) -> bool:
    """Not a backlog, and not from an archive that a watched feed has begun to list."""
    query = select(articles.c.backlog, articles.c.outlet, articles.c.published).where(articles.c.id == article_id)
    backlog, outlet, published = connection.execute(query).one()
    return not backlog and not (published and published < latest(connection, outlet)[0] - stale)


def has_outlet(connection: Connection, selection: Selection, outlet: str) -> bool:
    return bool(connection.scalar(selection.articles(articles.c.id).where(articles.c.outlet == outlet).limit(1)))


def points(
    connection: Connection, selection: Selection, since: datetime | None = None, backlog_until: datetime | None = None
) -> dict[str, list[Point]]:
    """The scored and dated articles by outlet, oldest first."""
    counts, published = selection.counts(), articles.c.published
    query = selection.articles(articles.c.outlet, published, counts.own_sentences, counts.own_flagged)
    conditions = [published > since] if since else []
    conditions += [(published <= backlog_until) | ~articles.c.backlog] if backlog_until else []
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

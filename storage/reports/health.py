"""How each feed is doing, and how far the work has come."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select

from storage import feeds, tables
from storage.addresses import without_login
from storage.reports.filters import Filters
from storage.reports.rates import pooled
from storage.tables.fetching import entries
from storage.tables.results import articles


@dataclass(frozen=True, slots=True)
class Progress:
    feeds: int
    polled: int  # at least once
    failing: int
    waiting: int  # pages still to be read
    scored: int
    unscored: int
    model: str | None


def progress(connection: Connection) -> Progress:
    """Cheap enough to ask for every second."""
    feed = tables.fetching.feeds.c
    counting = select(func.count(), func.count(feed.last_poll), func.count().filter(feed.failures > 0))
    known, polled, failing = connection.execute(counting).one()
    waiting = connection.scalar(select(func.count()).where(entries.c.due.is_not(None))) or 0
    total = pooled(connection, Filters())
    return Progress(known, polled, failing, waiting, total.articles, total.unscored, total.model)


def feed_health(connection: Connection) -> list[dict[str, Any]]:
    groups = feeds.groups(connection)
    counting = select(entries.c.feed_id, func.count(), func.count(entries.c.due)).group_by(entries.c.feed_id)
    counts = {feed_id: (seen, waiting) for feed_id, seen, waiting in connection.execute(counting)}
    return [
        {
            "url": without_login(feed.url),
            "outlet": feed.outlet,
            "group": groups.get(feed.outlet or ""),
            "health": "failing" if feed.failures else "ok" if feed.last_poll else "new",
            "failures": feed.failures,
            "error": feed.error,
            "last_poll": feed.last_poll,
            "next_poll": feed.next_poll,
            "entries": counts.get(feed.id, (0, 0))[0],
            "waiting": counts.get(feed.id, (0, 0))[1],
            "moved_to": feed.moved_to and without_login(feed.moved_to),
        }
        for feed in feeds.every(connection)
    ]


def last_article(connection: Connection) -> datetime | None:
    """When it was read. A page that was refused is no article."""
    query = select(articles.c.revised).where(articles.c.reason.is_(None))
    last: datetime | None = connection.scalar(query.order_by(articles.c.revised.desc()).limit(1))
    return last

"""How each feed is doing."""

from typing import Any

from sqlalchemy import Connection, func, select

from storage import feeds
from storage.addresses import without_login
from storage.tables import entries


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

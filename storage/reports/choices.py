"""What there is to choose filters from."""

from sqlalchemy import Connection, func, select

from storage import feeds
from storage.reports.filters import Filters
from storage.reports.selection import Selection
from storage.tables.results import ALL_TIME, articles, sums

RECENT_ARTICLES = 5_000


def outlets(connection: Connection) -> list[str]:
    """Those with an article."""
    names = select(sums.c.outlet).where(sums.c.grain == ALL_TIME, sums.c.stored > 0).distinct()
    return sorted(connection.scalars(names), key=str.casefold)


def groups(connection: Connection) -> list[str]:
    group_of = feeds.groups(connection)
    return sorted({group_of[outlet] for outlet in outlets(connection) if outlet in group_of}, key=str.casefold)


def sections(connection: Connection, filters: Filters | None = None, limit: int = 100) -> list[str]:
    """The commonest first. Only recent articles are read, so that a large database answers as quickly."""
    chosen = Selection(connection, filters or Filters()).articles(articles.c.section)
    recent = chosen.where(articles.c.published.is_not(None)).order_by(articles.c.published.desc())
    (section,) = recent.limit(RECENT_ARTICLES).subquery().c
    query = select(section).where(section != "").group_by(section).order_by(func.count().desc(), section)
    return list(connection.scalars(query.limit(limit)))

"""Articles: one row each, at the latest revision."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, insert, select, update

from storage import feeds, search
from storage.records import CLOCK_SKEW, Article, storable
from storage.tables.results import articles, scores

_FIELDS = tuple(Article.__dataclass_fields__)
_STORED = select(articles).where(articles.c.id == bindparam("id"))


def save(connection: Connection, article: Article, reason: str | None = None) -> bool:
    """Stores a revision, with the reason if it can't be scored. Says whether its text is now the stored one.

    An older revision never replaces a newer one, and a page that can no longer be read never replaces its story.
    Call it in a transaction that is `alone`.
    """
    row = {name: getattr(article, name) for name in _FIELDS} | {"reason": reason and storable(reason)}
    if article.feed:  # its outlet may have been renamed while it was on the stream
        row["outlet"] = feeds.outlet_of(connection, article.feed) or article.outlet
    if article.published and article.published > (now := datetime.now(UTC)):
        is_skew = article.published <= now + CLOCK_SKEW
        row |= {"published": now} if is_skew else {"published": None, "published_source": None}
    stored = connection.execute(_STORED, {"id": article.id}).first()
    if stored is None:
        connection.execute(insert(articles), row | {"earlier_titles": []})
        search.add(connection, {article.id: article.text})
        return True
    if (reason is None, article.revised) < (stored.reason is None, stored.revised):
        if reason is None and article.title not in ("", stored.title, *stored.earlier_titles):  # it was overtaken
            titles = [*stored.earlier_titles, article.title]
            connection.execute(update(articles).where(articles.c.id == article.id), {"earlier_titles": titles})
        return False
    if (stored.title, stored.body) != (article.title, article.body):
        connection.execute(delete(scores).where(scores.c.article_id == article.id))
        search.replace(connection, article.id, article.text)
        row["story"] = None
    row |= _kept(stored, row)
    connection.execute(update(articles).where(articles.c.id == article.id), row)
    return True


def _kept(stored: Row[Any], new: dict[str, Any]) -> dict[str, Any]:
    """What a revision inherits."""
    titles = dict.fromkeys([*stored.earlier_titles, stored.title])
    kept: dict[str, Any] = {"earlier_titles": [title for title in titles if title and title != new["title"]]}
    kept["backlog"] = stored.backlog
    if stored.feed != new["feed"]:  # met again elsewhere, it stays with the outlet that had it first
        kept |= {"feed": stored.feed, "outlet": stored.outlet}
    if stored.opinion and new["feed"]:  # only one of the feeds that list it may say so
        kept["opinion"] = True
    # Feeds move a story's date when they edit it. Only a better source, or a corrected archive, changes ours.
    rank = {None: 0, "first_seen": 1, "feed_update": 2, "page": 3, "feed": 4, "archive": 4}
    corrected = stored.published_source == new["published_source"] == "archive"
    if stored.published and rank[new["published_source"]] <= rank[stored.published_source] and not corrected:
        kept |= {"published": stored.published, "published_source": stored.published_source}
    return kept


def title_that_replaced(connection: Connection, article_id: str, title: str) -> str | None:
    query = select(articles.c.title, articles.c.earlier_titles).where(articles.c.id == article_id)
    stored = connection.execute(query).first()
    return stored.title if stored and title in stored.earlier_titles else None


def drop_unread(connection: Connection, article_id: str) -> None:
    """Removes the stand-in for a page that turned out to be another article's."""
    connection.execute(delete(articles).where(articles.c.id == article_id, articles.c.reason.is_not(None)))


def awaiting(connection: Connection, model: str) -> list[str]:
    """The ids of those that could have a score from `model` and have none."""
    has_score = exists().where(scores.c.article_id == articles.c.id, scores.c.model == model)
    return list(connection.scalars(select(articles.c.id).where(articles.c.reason.is_(None), ~has_score)))


def load(connection: Connection, ids: Sequence[str]) -> list[Article]:
    query = select(*(articles.c[name] for name in _FIELDS)).where(articles.c.id.in_(ids))
    return [Article(**{**row, "authors": tuple(row["authors"])}) for row in connection.execute(query).mappings()]


def disqualify(connection: Connection, article_id: str, reason: str) -> None:
    """For a text that an earlier release scored and this one refuses."""
    connection.execute(update(articles).where(articles.c.id == article_id).values(reason=reason))


def remove(connection: Connection, ids: Sequence[str]) -> None:
    connection.execute(delete(articles).where(articles.c.id.in_(ids)))

"""Full-text search, on FTS5 in SQLite and on a GIN index in PostgreSQL."""

from collections.abc import Mapping

from sqlalchemy import Connection, Select, cast, column, insert, select, table, update
from sqlalchemy.dialects.postgresql import TSQUERY

from storage.tables.results import article_words
from storage.words import indexed_words, terms

_fts = table("article_search", column("rowid"), column("words"))


def add(connection: Connection, texts: Mapping[str, str]) -> None:
    """By their articles' ids."""
    rows = [{"article_id": article_id, "words": indexed_words(text)} for article_id, text in texts.items()]
    connection.execute(insert(article_words), rows)


def replace(connection: Connection, article_id: str, text: str) -> None:
    connection.execute(update(article_words).filter_by(article_id=article_id).values(words=indexed_words(text)))


def matching(connection: Connection, text: str) -> Select[str]:
    """The ids of articles with all its words. Only letters and digits reach the query, so none is an operator."""
    ids = select(article_words.c.article_id)
    if connection.dialect.name == "sqlite":
        query = " ".join(f'"{word}"{star}' for word, star in terms(text))
        return ids.where(article_words.c.id.in_(select(_fts.c.rowid).where(_fts.c.words.match(query))))
    query = " & ".join(f"'{word}'{star and ':*'}" for word, star in terms(text))
    return ids.where(article_words.c.words.bool_op("@@")(cast(query, TSQUERY)))

"""The articles behind a report, as the records that `export` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from storage import scores as score_store
from storage.records import Record, Sentence, record, whole_text
from storage.reports.filters import Filters, is_syndicated, with_scores
from storage.tables import articles, outlets, scores

AT_A_TIME = 200
_DETAILS = ("id", "published_source", "feed", "section", "authors", "opinion", "story", "syndicated", "group")


def stored(connection: Connection, filters: Filters, *, scored: bool = True) -> Iterator[Record]:
    """Oldest first, in flat memory."""
    chosen = _chosen(filters, scored, articles.c.id).order_by(articles.c.published.nulls_last(), articles.c.id)
    # Only ids are sorted: sorting whole texts would copy them all to disk before the first row.
    for ids in connection.scalars(chosen.execution_options(yield_per=AT_A_TIME)).partitions():
        query = select(
            articles,
            scores.c.id.label("score_id"),
            scores.c.model,
            outlets.c.group_name.label("group"),
            is_syndicated.label("syndicated"),
        ).select_from(with_scores)
        rows = {row.id: row for row in connection.execute(query.where(articles.c.id.in_(ids)))}
        sentences = score_store.load(connection, [row.score_id for row in rows.values() if row.score_id])
        yield from (_stored_record(rows[id], sentences.get(rows[id].score_id, ())) for id in ids)


def count(connection: Connection, filters: Filters, *, scored: bool = True) -> int:
    return connection.scalar(_chosen(filters, scored, func.count())) or 0


def _chosen(filters: Filters, scored: bool, column: Any) -> Select[Any]:
    has_score = scores.c.id.is_not(None)
    return select(column).select_from(with_scores).where(has_score if scored else ~has_score, *filters.conditions())


def _stored_record(row: Row[Any], sentences: Sequence[Sentence]) -> Record:
    return record(row.url, row.title, row.model, whole_text(row.title, row.body), sentences) | {
        "url": row.url,
        "outlet": row.outlet,
        "earlier_titles": row.earlier_titles,
        "published": row.published and row.published.isoformat(),
        **{name: getattr(row, name) for name in _DETAILS},
        "reason": None if row.model else row.reason or "not scored by the model in force",
    }

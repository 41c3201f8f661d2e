"""The articles behind a report, as the records that `export` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, Select, func, select

from storage import rewrites
from storage import scores as score_store
from storage.exported import record
from storage.records import Record, Sentence, storable, whole_text
from storage.reports.filters import Filters
from storage.reports.selection import Order, Selection, has_score, is_syndicated, with_scores
from storage.tables.fetching import outlets
from storage.tables.results import articles, scores

AT_A_TIME = 200
_DETAILS = ("id", "published_source", "feed", "section", "authors", "opinion", "story", "syndicated", "group")


def stored(
    connection: Connection, filters: Filters, *, scored: bool = True, order: Order = "oldest"
) -> Iterator[Record]:
    """In flat memory."""
    selection = Selection(connection, filters)
    chosen = _chosen(selection, scored, articles.c.id).order_by(*selection.order(order))
    # Only ids are sorted: sorting whole texts would copy them all to disk before the first row.
    for ids in connection.scalars(chosen.execution_options(yield_per=AT_A_TIME)).partitions():
        yield from records(connection, selection, ids)


def count(connection: Connection, filters: Filters, *, scored: bool = True) -> int:
    return connection.scalar(_chosen(Selection(connection, filters), scored, func.count())) or 0


def ids(connection: Connection, filters: Filters) -> list[str]:
    """Scored or not."""
    return list(connection.scalars(Selection(connection, filters).articles(articles.c.id)))


def one(connection: Connection, article_id: str, zone: str = "UTC") -> Record | None:
    """With all its sentences, if it has a score."""
    return next(records(connection, Selection(connection, Filters(zone=zone)), [storable(article_id)]), None)


def records(connection: Connection, selection: Selection, ids: Sequence[str]) -> Iterator[Record]:
    """In the order given, with the sentences that count. Each has its `position` in the whole article."""
    query = select(
        articles,
        scores.c.id.label("score_id"),
        scores.c.model,
        outlets.c.group_name.label("group"),
        is_syndicated.label("syndicated"),
    ).select_from(with_scores.outerjoin(outlets, outlets.c.name == articles.c.outlet))
    rows = {row.id: row for row in connection.execute(query.where(articles.c.id.in_(ids)))}
    sentences = score_store.load(connection, [row.score_id for row in rows.values() if row.score_id])
    kept = rewrites.load(connection, list(rows))
    return (_record(rows[id], sentences.get(rows[id].score_id, ()), kept[id], selection) for id in ids if id in rows)


def _chosen(selection: Selection, scored: bool, column: Any) -> Select[Any]:
    return selection.articles(column).where(has_score if scored else ~has_score)


def _record(row: Row[Any], sentences: Sequence[Sentence], kept: rewrites.Kept, selection: Selection) -> Record:
    filters = selection.filters
    counted = {
        position: _with_only(selection.technique, sentence) if selection.technique else sentence
        for position, sentence in enumerate(sentences[:1] if filters.headlines else sentences)
        if not (filters.own_voice and sentence.quoted)
    }
    text, shown = whole_text(row.title, row.body), list(counted.values())
    found = record(
        row.url, row.title, row.model, text, shown, rewrites.by_position(kept, text, shown) if kept else None
    )
    for position, sentence in zip(counted, found["sentences"], strict=True):
        sentence["position"] = position
    return found | {
        "url": row.url,
        "outlet": row.outlet,
        "earlier_titles": row.earlier_titles,
        "published": row.published and row.published.astimezone(ZoneInfo(filters.zone)).isoformat(),
        **{name: getattr(row, name) for name in _DETAILS},
        "reason": None if row.model else row.reason or "not scored by the model in force",
    }


def _with_only(technique: str, sentence: Sentence) -> Sentence:
    spans = tuple(span for span in sentence.spans if span.technique == technique)
    return replace(sentence, flagged=sentence.flagged and bool(spans), spans=spans)

"""The articles and the sentences behind a figure, a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, exists, func, select

from storage import exported
from storage.batches import batched
from storage.errors import BadInput
from storage.records import Record, storable
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.reports.rates import pooled
from storage.reports.selection import Order, Selection, has_score, span_of_sentence
from storage.tables import results

MAX_SIZE = 500
MAX_PAGE = 10**9


@dataclass(frozen=True, slots=True)
class Page:
    items: list[Record]
    total: int  # on all pages
    page: int  # from 1
    size: int


def articles(
    connection: Connection,
    filters: Filters,
    page: int = 1,
    size: int = 50,
    *,
    order: Order = "newest",
    scored: bool = True,
) -> Page:
    """As `export` has them, but without `text`, and with `sentences` and `flagged` as counts."""
    selection = Selection(connection, filters)
    counts, total = selection.counts(), pooled(connection, filters)
    # By the count, since for `has_score` SQLite would sort all the scores instead of walking the dates.
    chosen = selection.articles(results.articles.c.id).where(counts.sentences > 0 if scored else ~has_score)
    found = _page(connection, chosen.order_by(*selection.order(order)), page, size)
    items = [
        exported.with_counts(record) for record in exporting.records(connection, selection, [id for (id,) in found])
    ]
    return Page(
        [{name: item[name] for name in item if name != "text"} for item in items],
        total.articles if scored else total.unscored,
        page,
        size,
    )


def sentences(
    connection: Connection,
    filters: Filters,
    page: int = 1,
    size: int = 50,
    *,
    flagged: bool = True,
    phrase: str | None = None,
) -> Page:
    """As `export sentences` has them, newest first: the flagged ones or all, or those with a marked phrase."""
    selection = Selection(connection, filters)
    places = _places(selection, flagged, phrase)
    if phrase:
        total = connection.scalar(select(func.count()).select_from(places.subquery())) or 0
    else:
        name = "flagged" if flagged else "sentences"
        total = getattr(pooled(connection, filters), name)
        # Each of these has at least one, so the page lies within them.
        newest = selection.articles(results.articles.c.id).where(getattr(selection.counts(), name) > 0)
        places = places.where(
            results.articles.c.id.in_(
                newest.order_by(*selection.order("newest")).limit(_end(page, size)).correlate(None)
            )
        )
    found = _page(connection, _newest_first(selection, places), page, size)
    return Page(_sentence_rows(connection, selection, found), total, page, size)


def with_phrase(connection: Connection, filters: Filters, phrase: str) -> Iterator[Record]:
    """All the pages of `sentences` with that phrase."""
    selection = Selection(connection, filters)
    places = connection.execute(_newest_first(selection, _places(selection, True, phrase))).all()
    for some in batched(places, MAX_SIZE):
        yield from _sentence_rows(connection, selection, some)


def _places(selection: Selection, flagged: bool, phrase: str | None) -> Select[Any]:
    chosen = selection.sentences(results.articles.c.id, results.sentences.c.position)
    if flagged:
        chosen = chosen.where(selection.flagged)
    if phrase:
        marked = exists().where(span_of_sentence, func.lower(results.spans.c.words) == func.lower(storable(phrase)))
        if selection.technique:
            marked = marked.where(results.spans.c.technique == selection.technique)
        chosen = chosen.where(marked)
    return chosen


def _newest_first(selection: Selection, places: Select[Any]) -> Select[Any]:
    return places.order_by(*selection.order("newest"), results.sentences.c.position)


def _sentence_rows(connection: Connection, selection: Selection, places: Sequence[Sequence[Any]]) -> list[Record]:
    records = exporting.records(connection, selection, list({id for id, _ in places}))
    by_place = {(row["article_id"], row["position"]): row for row in exported.all_sentence_rows(records)}
    return [by_place[id, position] for id, position in places]


def _page(connection: Connection, query: Select[Any], page: int, size: int) -> Sequence[Sequence[Any]]:
    return connection.execute(query.offset(_end(page, size) - size).limit(size)).all()


def _end(page: int, size: int) -> int:
    if not (1 <= page <= MAX_PAGE and 1 <= size <= MAX_SIZE):
        raise BadInput(f"pages count from 1, and hold 1 to {MAX_SIZE} rows")
    return page * size

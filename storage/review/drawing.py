"""Draws a sample, and stores it with what it was drawn from."""

from collections import defaultdict
from datetime import UTC, datetime
from random import Random

from sqlalchemy import Connection, func, insert, select

from storage import scores
from storage.errors import BadInput
from storage.reports.filters import Filters
from storage.reports.selection import Selection, has_score
from storage.review import texts
from storage.review.correction import ONE_TECHNIQUE
from storage.review.lottery import MAX_SIZE, Frame, choose
from storage.tables.results import articles
from storage.tables.reviewing import frames, questions, samples, strata


def draw(connection: Connection, filters: Filters, size: int, seed: int | None = None) -> int:
    """Gives the sample's number. Call it in a transaction that is `alone`."""
    if not 1 <= size <= MAX_SIZE:
        raise BadInput(f"size: a sample has 1 to {MAX_SIZE:,} sentences")
    if filters.technique:
        raise BadInput(f"technique: {ONE_TECHNIQUE}, so draw without this filter")
    selection = Selection(connection, filters)
    frame, model = _frame(connection, selection), scores.in_force(connection)
    if not (frame and model):
        raise BadInput("no scored article matches, so there is nothing to draw from")
    number = (connection.scalar(select(func.max(samples.c.id))) or 0) + 1
    connection.execute(
        insert(samples).values(id=number, drawn=datetime.now(UTC), filters=filters.named(), model=model.name)
    )
    stratum_of = _store_frame(connection, number, selection, frame)
    # With the number in it, or one seed would draw the same sentences twice, and they would pass for new evidence.
    chosen = choose(frame, size, Random(None if seed is None else f"{seed}/{number}"))
    ids = sorted({choice.article_id for choice in chosen})
    kept = {record["id"]: (text_id, record["sentences"]) for text_id, record in texts.keep(connection, ids)}
    rows = []
    for place, choice in enumerate(chosen):
        text_id, sentences = kept[choice.article_id]
        sentence = [one for one in sentences if not (filters.own_voice and one["quoted"])][choice.nth]
        rows.append(
            {
                "id": texts.id_from(number, text_id, sentence["position"]),
                "text_id": text_id,
                "position": sentence["position"],
                "text": sentence["text"],
                "stratum_id": stratum_of[choice.outlet],
                "place": place,
                "chance": choice.chance,
            }
        )
    connection.execute(insert(questions), rows)
    return number


def _frame(connection: Connection, selection: Selection) -> Frame:
    found = defaultdict(list)
    query = selection.articles(articles.c.id, articles.c.outlet, selection.counts().sentences).where(has_score)
    for article_id, outlet, count in sorted(map(tuple, connection.execute(query))):
        found[outlet].append((article_id, count))
    return found


def _store_frame(connection: Connection, number: int, selection: Selection, frame: Frame) -> dict[str, int]:
    """Gives each outlet's stratum."""
    sizes = [
        {"sample_id": number, "outlet": outlet, "sentences": sum(count for _, count in own)}
        for outlet, own in frame.items()
    ]
    stored = connection.execute(insert(strata).returning(strata.c.outlet, strata.c.id), sizes)
    stratum_of = {row.outlet: row.id for row in stored}
    members = selection.articles(articles.c.id, strata.c.id).join(strata, strata.c.outlet == articles.c.outlet)
    connection.execute(
        insert(frames).from_select(list(frames.c), members.where(has_score, strata.c.sample_id == number))
    )
    if connection.dialect.name == "postgresql":  # or its planner would take the table for empty until the next vacuum
        connection.exec_driver_sql(f"ANALYZE {frames.name}")
    return stratum_of

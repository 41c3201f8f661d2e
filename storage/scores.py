"""Scores: a row for each article and model, with its sentences and spans, and the model in force."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from storage.database import insert_plain, put, upsert
from storage.records import Article, Scored, Sentence, Span
from storage.tables.results import articles, model_in_force, scores, sentences, spans


@dataclass(frozen=True, slots=True)
class Model:
    name: str  # by its content, as in fast-3f9a1c
    source: str  # what loads it


def in_force(connection: Connection) -> Model | None:
    row = connection.execute(select(model_in_force.c.name, model_in_force.c.source)).first()
    return Model(*row) if row else None


def put_in_force(connection: Connection, model: Model) -> None:
    put(connection, model_in_force, id=1, name=model.name, source=model.source)


def save(connection: Connection, article: Article, scored: Scored) -> bool:
    """Says whether it is new; a second score from the same model changes nothing."""
    own = [sentence for sentence in scored.sentences if not sentence.quoted]
    score_id = connection.scalar(
        upsert(connection, scores).on_conflict_do_nothing().returning(scores.c.id),
        {
            "article_id": article.id,
            "model": scored.model,
            "sentences": len(scored.sentences),
            "flagged": sum(sentence.flagged for sentence in scored.sentences),
            "own_sentences": len(own),
            "own_flagged": sum(sentence.flagged for sentence in own),
        },
    )
    if score_id is None:
        return False
    text, sentence_rows, span_rows = article.text, [], []
    for position, sentence in enumerate(scored.sentences):
        place = {"score_id": score_id, "position": position}
        sentence_rows.append(place | _stretch(sentence) | {"flagged": sentence.flagged, "quoted": sentence.quoted})
        span_rows += [
            place | _stretch(span) | {"technique": span.technique, "words": text[span.start : span.end]}
            for span in sentence.spans
        ]
    insert_plain(connection, sentences, sentence_rows)
    insert_plain(connection, spans, span_rows)
    return True


def load(connection: Connection, score_ids: Sequence[int]) -> dict[int, list[Sentence]]:
    marked: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for score_id, position, *span, _ in connection.execute(
        select(spans).where(spans.c.score_id.in_(score_ids)).order_by(*spans.primary_key)
    ).all():
        marked[score_id, position].append(Span(*span))
    found: dict[int, list[Sentence]] = defaultdict(list)
    for score_id, position, start, end, probability, flagged, quoted in connection.execute(
        select(sentences).where(sentences.c.score_id.in_(score_ids)).order_by(*sentences.primary_key)
    ).all():
        found[score_id].append(
            Sentence(start, end, probability, flagged, quoted, tuple(marked.get((score_id, position), ())))
        )
    return found


def of_same_text(connection: Connection, batch: Sequence[Article], model: str) -> dict[Article, Scored]:
    """The stored scores of those whose text hasn't changed since `model` scored it."""
    query = select(articles.c.id, articles.c.title, articles.c.body, scores.c.id).join(scores)
    rows = connection.execute(
        query.where(articles.c.id.in_([article.id for article in batch]), scores.c.model == model)
    )
    ids = {(article_id, title, body): score_id for article_id, title, body, score_id in rows}
    stored = load(connection, list(ids.values())) if ids else {}
    return {
        article: Scored(model, tuple(stored[score_id]))
        for article in batch
        if (score_id := ids.get((article.id, article.title, article.body)))
    }


def _stretch(part: Sentence | Span) -> dict[str, object]:
    return {"start_offset": part.start, "end_offset": part.end, "probability": part.probability}

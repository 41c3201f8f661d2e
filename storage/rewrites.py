"""Suggested wording for flagged sentences. The original is never replaced."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, insert, select

from storage.hashing import digest
from storage.records import Rewrite, Sentence, storable
from storage.tables.results import articles
from storage.tables.rewriting import rewrites

Kept = Mapping[str, Rewrite]  # of one article, by `key`


def key(text: str, sentence: Sentence) -> str:
    return digest(str(sentence.start), text[sentence.start : sentence.end])


def load(connection: Connection, article_ids: Sequence[str]) -> dict[str, dict[str, Rewrite]]:
    found: dict[str, dict[str, Rewrite]] = {article_id: {} for article_id in article_ids}
    for row in connection.execute(select(rewrites).where(rewrites.c.article_id.in_(article_ids))):
        found[row.article_id][row.sentence] = Rewrite(row.text, row.reason)
    return found


def by_position(kept: Kept, text: str, sentences: Sequence[Sentence]) -> dict[int, Rewrite]:
    """Of the sentences that are flagged now."""
    keys = {position: key(text, sentence) for position, sentence in enumerate(sentences) if kept and sentence.flagged}
    return {position: kept[name] for position, name in keys.items() if name in kept}


def save(connection: Connection, article_id: str, kept: Kept) -> None:
    """In place of the article's earlier ones, unless it was deleted meanwhile. Call it in a transaction alone."""
    connection.execute(delete(rewrites).where(rewrites.c.article_id == article_id))
    if kept and connection.scalar(select(articles.c.id).where(articles.c.id == article_id)):
        rows = [
            {"article_id": article_id, "sentence": name, "text": text and storable(text), "reason": reason}
            for name, (text, reason) in kept.items()
        ]
        connection.execute(insert(rewrites), rows)

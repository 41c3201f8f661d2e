"""Suggests wording for the flagged sentences of articles that have been scored, and stores it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from consumers.detector import models
from consumers.detector.sentences import split
from consumers.rewriter import folders
from consumers.rewriter.tasks import Task, tasks_of
from storage import articles, rewrites, scores
from storage.database import Database
from storage.records import Rewrite
from storage.stream import messages
from storage.stream.protocol import SCORED, Message

if TYPE_CHECKING:
    from consumers.rewriter.rewriter import Rewriter


def load(source: str) -> "Rewriter":
    """`source` is `rewriter` or a folder."""
    folder = folders.of_spans(source)
    models.require_torch("rewriting")
    from consumers.rewriter.rewriter import Rewriter

    return Rewriter(folder, models.load("fast"))


class RewriteHandler:
    """The handler of the `scored` topic."""

    topic = SCORED

    def __init__(self, database: Database, source: str) -> None:
        self.database = database
        self.rewriter = load(source)
        self.batch = 256 if self.rewriter.device == "cuda" else 8
        self.rewritten = 0

    def rehearse(self) -> None:
        self.rewriter.sentences([Task("", "They slammed it.", [(5, 12)], [])])

    def decode(self, message: Message) -> str:
        return messages.decode_scored(message)

    def handle(self, items: Sequence[str]) -> None:
        """By what is stored now, which may be a later revision or another model's verdict."""
        with self.database.read() as connection:
            model, stored = scores.in_force(connection), articles.load(connection, items)
            scored = scores.of_same_text(connection, stored, model.name) if model else {}
            kept = rewrites.load(connection, [article.id for article in scored])
        tasks = {
            (article.id, rewrites.key(article.text, verdicts.sentences[position])): task
            for article, verdicts in scored.items()
            if any(sentence.flagged for sentence in verdicts.sentences)
            for position, task in tasks_of(
                article.text, split(article.text, titled=bool(article.title)), verdicts.sentences
            )
        }
        new = {(article_id, key): task for (article_id, key), task in tasks.items() if key not in kept[article_id]}
        made = dict(zip(new, self.rewriter.sentences(list(new.values())), strict=True))
        changed: dict[str, dict[str, Rewrite]] = {article_id: {} for article_id, _ in new}
        for article_id, key in tasks:
            if article_id in changed:
                changed[article_id][key] = made.get((article_id, key)) or kept[article_id][key]
        if changed:
            with self.database.write(alone=True) as connection:
                for article_id, current in changed.items():
                    rewrites.save(connection, article_id, current)
        self.rewritten += sum(rewrite.text is not None for rewrite in made.values())

"""Moves a database to another model. Reports keep to the old one until the new one has scored everything."""

from collections.abc import Iterator, Sequence
from itertools import tee

from consumers import model_in_force
from consumers.detector import models
from consumers.scoring import score
from storage import articles, scores
from storage.batches import batched
from storage.database import Database
from storage.progress import Progress
from storage.records import Article, Scored


def rescore(database: Database, wanted: str | None, progress: Progress) -> str:
    """Gives the new model's name. It can be stopped and resumed, and run beside a daemon."""
    source = model_in_force.source(database, wanted)
    detector = models.load(source)
    models.note_idle_gpu(detector)
    done, size = 0, detector.backend.batch
    while True:
        with database.write(alone=True) as connection:
            if not (ids := articles.awaiting(connection, detector.name)):
                model_in_force.adopt(connection, detector, source)
                return detector.name
        total = done + len(ids)
        stored, ahead = tee(_stored(database, ids, size))
        for results in batched(zip(stored, score(detector, ahead), strict=True), size):
            progress("Scoring", done, total)
            _store(database, results)
            done += len(results)


def _stored(database: Database, ids: list[str], size: int) -> Iterator[Article]:
    for some in batched(ids, size):
        with database.read() as connection:
            loaded = articles.load(connection, some)
        yield from loaded


def _store(database: Database, results: Sequence[tuple[Article, Scored | str]]) -> None:
    with database.write(alone=True) as connection:
        unchanged = set(articles.load(connection, [article.id for article, _ in results]))
        for article, result in results:
            if article not in unchanged:
                continue
            if isinstance(result, str):
                articles.disqualify(connection, article.id, result)
            else:
                scores.save(connection, article, result)

"""Moves a database to another model. Reports keep to the old one until the new one has scored everything."""

from collections.abc import Callable

from consumers.detector import models
from consumers.detector.detector import Detector
from consumers.scoring import BATCHES_IN_POLL, model_source, score
from storage import articles, scores
from storage.database import Database
from storage.review import learning


def rescore(database: Database, wanted: str | None, progress: Callable[[int, int], None]) -> str:
    """Gives the new model's name. It can be stopped and resumed, and run beside a daemon."""
    source = model_source(database, wanted)
    detector = models.load(source)
    done = 0
    while True:
        with database.write(alone=True) as connection:
            ids = articles.awaiting(connection, detector.name)
            if not ids:
                learning.record(connection, detector.name, detector.card.learnt)
                scores.put_in_force(connection, scores.Model(detector.name, source))
                return detector.name
        size = BATCHES_IN_POLL * detector.backend.batch
        for start in range(0, len(ids), size):
            progress(done + start, done + len(ids))
            _score_stored(database, detector, ids[start : start + size])
        done += len(ids)


def _score_stored(database: Database, detector: Detector, ids: list[str]) -> None:
    with database.read() as connection:
        batch = articles.load(connection, ids)
    results = list(score(detector, batch))
    with database.write(alone=True) as connection:
        unchanged = set(articles.load(connection, ids))
        for article, result in zip(batch, results, strict=True):
            if article not in unchanged:
                continue
            if isinstance(result, str):
                articles.disqualify(connection, article.id, result)
            else:
                scores.save(connection, article.id, result)

"""The database names one model, so that an upgrade or a second scorer can't bend a trend."""

from sqlalchemy import Connection

from consumers.detector import models
from consumers.detector.detector import Detector
from storage import scores
from storage.database import Database
from storage.errors import SpinmeterError
from storage.review import learning


def source(database: Database, wanted: str | None) -> str:
    """The one that is wanted, else the one in force, else the best for this machine."""
    with database.read() as connection:
        model = scores.in_force(connection)
    return models.lasting(wanted or (model.source if model else models.best_here()))


def load(database: Database, wanted: str | None) -> Detector:
    """The first to be loaded for a database comes into force."""
    chosen = source(database, wanted)
    detector = models.load(chosen)
    models.note_idle_gpu(detector)
    with database.write(alone=True) as connection:
        if (model := scores.in_force(connection)) is None:
            adopt(connection, detector, chosen)
        elif model.name != detector.name:
            raise SpinmeterError(
                f"this database is scored with {model.name}, and mixing in {detector.name} would bend its trends: "
                f"`spinmeter rescore --model {chosen}` moves all of it to the new model"
            )
    return detector


def adopt(connection: Connection, detector: Detector, its_source: str) -> None:
    learning.record(connection, detector.name, detector.card.learnt)
    scores.put_in_force(connection, scores.Model(detector.name, its_source))

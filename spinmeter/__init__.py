"""spinmeter for notebooks and scripts. Its records are plain dictionaries, the same as the commands' JSON."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from os import PathLike
from typing import Any, get_args

from sqlalchemy import Connection

from consumers.detector import models
from consumers.detector.detector import Detector
from monitor import scoring, settings
from monitor.services import open_services
from storage.errors import BadInput, SpinmeterError
from storage.exported import all_sentence_rows
from storage.records import Record
from storage.reports import exporting
from storage.reports.filters import REPEATABLE, Filters
from storage.reports.periods import Period
from storage.review.corrector import corrected_rates

__all__ = ["BadInput", "SpinmeterError", "Store", "score", "score_all"]

_loaded = lru_cache(maxsize=2)(models.load)
os.register_at_fork(after_in_child=_loaded.cache_clear)  # a model's threads don't come along


def score(
    text: str, *, model: str | PathLike[str] | None = None, balanced: bool = False, lines: bool = False
) -> Record:
    """The record that `spinmeter score` prints. The text's first line is its title."""
    return next(score_all([text], model=model, balanced=balanced, lines=lines))


def score_all(
    texts: Iterable[str], *, model: str | PathLike[str] | None = None, balanced: bool = False, lines: bool = False
) -> Iterator[Record]:
    """A record for each text, in order. It is faster than `score` in a loop."""
    if isinstance(texts, str):
        raise BadInput("score_all takes several texts; for one, use score")
    return _scored(_loaded(models.lasting(os.fspath(model or settings.load().model or "fast"))), texts, balanced, lines)


class Store:
    """The results in a database. With no argument, it is the one that the commands use."""

    def __init__(self, *, home: str | PathLike[str] | None = None, database_url: str | None = None) -> None:
        self._settings = settings.load(home=home, database_url=database_url)

    def report(self, every: Period | None = None, **filters: Any) -> list[Record]:
        """The rows of `spinmeter report`: one for each outlet, or with `every`, for each outlet and period."""
        if every not in (None, *get_args(Period)):
            raise BadInput(f"every: {every!r} is none of {', '.join(get_args(Period))}")
        chosen = _filters(filters)
        with self._snapshot() as connection:
            return list(map(vars, corrected_rates(connection, chosen, every)))

    def articles(self, *, scored: bool = True, **filters: Any) -> Iterator[Record]:
        """The records of `spinmeter export articles`, oldest first, as they are read."""
        chosen = _filters(filters)
        with self._snapshot() as connection:
            yield from exporting.stored(connection, chosen, scored=scored)

    def sentences(self, **filters: Any) -> Iterator[Record]:
        """The rows of `spinmeter export sentences`."""
        return all_sentence_rows(self.articles(scored=True, **filters))

    @contextmanager
    def _snapshot(self) -> Iterator[Connection]:
        with open_services(self._settings) as services:
            if not self._settings.database_url and not services.embedded_file.is_file():
                raise BadInput(f"there is no database at {services.embedded_file}")
            with services.database.read() as connection:
                yield connection


def _scored(detector: Detector, texts: Iterable[str], balanced: bool, lines: bool) -> Iterator[Record]:
    """The detector reads ahead, so a bad text's error waits until those before it have been given."""
    faults = []

    def read() -> Iterator[scoring.Text]:
        for number, text in enumerate(texts):
            try:
                yield _read(f"text {number}", text, lines)
            except BadInput as error:
                faults.append(BadInput(f"text {number}: {error}"))
                return

    yield from scoring.records(detector, read(), balanced=balanced)
    if faults:
        raise faults[0]


def _read(source: str, text: str, lines: bool) -> scoring.Text:
    if not isinstance(text, str):  # such as the NaN in a data frame's empty cell
        raise BadInput(f"{text!r:.40} is not a string")
    # Half of a surrogate pair, as from a cut emoji, becomes one "?", so offsets stay.
    return scoring.Text.of(source, text.encode(errors="replace").decode(), lines=lines)


def _filters(given: dict[str, Any]) -> Filters:
    lists = {name: [given[name]] for name in REPEATABLE if isinstance(given.get(name), str)}
    return Filters().but(**given | lists)

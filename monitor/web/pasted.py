"""Scores a text that someone pasted, with the model in force, and stores nothing."""

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException

from consumers.detector import models
from consumers.detector.detector import Detector
from consumers.scoring import Scorer
from monitor.scoring import Text, records
from monitor.services import Services
from storage import scores
from storage.errors import BadInput, SpinmeterError
from storage.records import Record, storable

MAX_CHARACTERS = 100_000
MAX_WAITING = 8


class PastedScorer:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._scorer: Scorer | None = None
        self._own: Detector | None = None
        # One text at a time, and outside the threads that serve pages.
        self._turn = CapacityLimiter(1)
        self._in_hand = 0

    def share(self, scorer: Scorer) -> None:
        """Uses the model that this process has loaded anyway."""
        self._scorer, self._own = scorer, None

    async def score(self, text: str) -> Record:
        if len(text) > MAX_CHARACTERS:
            raise HTTPException(413, f"too long: {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
        if not (text := storable(text)).strip():
            raise BadInput("there is no text to score")
        if self._in_hand > MAX_WAITING:
            raise HTTPException(429, "too many texts are waiting: try again in a moment", {"Retry-After": "5"})
        self._in_hand += 1
        try:
            return await to_thread.run_sync(self._score, text, limiter=self._turn)
        finally:
            self._in_hand -= 1

    def _score(self, text: str) -> Record:
        read = Text.of("pasted", text)
        return next(records(self._detector(), [read]))

    def _detector(self) -> Detector:
        with self._services.database.read() as connection:
            model = scores.in_force(connection)
        for loaded in (self._scorer and self._scorer.detector, self._own):
            if loaded and (model is None or loaded.name == model.name):
                return loaded
        self._own = models.load(model.source if model else self._services.settings.model or "fast")
        if model and self._own.name != model.name:
            raise SpinmeterError(f"the model in force is {model.name}, but {model.source} here is {self._own.name}")
        return self._own

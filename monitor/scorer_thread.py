"""The score role, beside whatever else the process does."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Self

from consumers.loop import consume, consume_through_outages
from consumers.scoring import Scorer
from monitor.services import Services
from storage.stream.protocol import ARTICLES


class ScorerThread:
    def __init__(self, services: Services, *, through_outages: bool = False) -> None:
        self._stream = services.stream
        self._database = services.database
        self._loop = consume_through_outages if through_outages else consume
        self._stop = Event()
        self.scorer = Scorer(services.database, services.settings.model)

    def __enter__(self) -> Self:
        thread = ThreadPoolExecutor(1, "scorer")
        self._work = thread.submit(self._loop, self._stream, self._database, self.scorer, self._stop)
        thread.shutdown(wait=False)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """Lets the batch in hand finish."""
        self._stop.set()
        wait([self._work])
        if failure is None:
            self.check()

    def check(self) -> None:
        """Raises what ended the thread, so that a process never runs on without its scorer."""
        if self._work.done():
            self._work.result()

    def catch_up(self, progress: Callable[[int, int], None]) -> None:
        """Returns once all that is on the stream now has been scored, here or by another process."""
        mark = self._stream.mark(ARTICLES)
        total = left = self._stream.backlog(ARTICLES, mark)
        while left:
            progress(total - left, total)
            time.sleep(0.1 if left < 500 else 1)
            self.check()
            left = self._stream.backlog(ARTICLES, mark)

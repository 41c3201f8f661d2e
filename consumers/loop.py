"""Poll, handle, commit: the loop of every consumer."""

import time
from collections.abc import Sequence
from contextlib import closing
from threading import Event
from typing import Any

from consumers import handling, suspects
from consumers.handling import Handler
from storage.errors import SpinmeterError
from storage.stream import attempts
from storage.stream.protocol import Message, Stream

POLL_SECONDS = 0.5
TRUSTED_ATTEMPTS = 3  # after which a message is handled in a child process


class Consumer:
    def __init__(self, stream: Stream, handler: Handler[Any], open_another: suspects.Opener) -> None:
        self._stream = stream
        self._handler = handler
        self._open_another = open_another
        self.committed = Event()  # for whoever waits for the backlog, to clear
        self._busy_since: float | None = None
        self._failed_blamelessly = False

    def hangs(self) -> bool:
        since = self._busy_since
        return since is not None and time.monotonic() - since > handling.LONGEST_SECONDS

    def run(self, stop: Event) -> None:
        """Until `stop` is set. Offsets are committed only after the handler's writes."""
        with closing(self._stream.reader(self._handler.topic)) as reader:
            messages: list[Message] = []
            while not stop.is_set():
                # Briefly after work, since whoever waited for that is about to stop this.
                if messages := reader.poll(self._handler.batch, POLL_SECONDS / (5 if messages else 1)):
                    self._busy_since = time.monotonic()
                    try:
                        if self._handle(messages, stop):
                            reader.commit()
                            self.committed.set()
                    finally:
                        self._busy_since = None

    def _handle(self, messages: Sequence[Message], stop: Event) -> bool:
        """Says whether all are handled or in the quarantine."""
        handler = self._handler
        by_digest = {message.digest(handler.topic): message for message in messages}
        with handler.database.write() as connection:
            begun = attempts.begin(connection, list(by_digest))
        trusted = [message for digest, message in by_digest.items() if begun.get(digest, 0) <= TRUSTED_ATTEMPTS]
        doubted = [message for digest, message in by_digest.items() if begun.get(digest, 0) > TRUSTED_ATTEMPTS]
        failed = False
        try:
            handling.handle(handler, trusted)
        except SpinmeterError:
            raise
        except Exception:
            if self._failed_blamelessly:  # twice running, so it is this process that is broken
                raise
            doubted, failed = list(by_digest.values()), True
        for message, reason in suspects.guilty(self._open_another, doubted, stop):
            handling.set_aside(handler, message, reason)
            failed = False
        self._failed_blamelessly = failed
        if doubted and stop.is_set():
            return False
        with handler.database.write() as connection:
            attempts.end(connection, list(by_digest))
        return True

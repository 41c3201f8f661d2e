"""Empties one target's outbox."""

import logging
from datetime import UTC, datetime, timedelta
from threading import Event

from consumers.alerting.targets import Target
from consumers.outages import repeat
from storage.alerting.outbox import Outbox
from storage.database import Database

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
GATHER = timedelta(seconds=30)
FAILURES_IN_A_ROW = 2  # the first may be the message's fault; the second is the target's


class Sender:
    def __init__(self, database: Database, target: Target, per_hour: int) -> None:
        self._database = database
        self._target = target
        self._per_hour = per_hour
        self._error: str | None = None

    def run(self, stop: Event) -> None:
        outbox = Outbox(self._target.name, self._per_hour, GATHER)
        repeat(lambda: self._drain(outbox, stop), LOOK_SECONDS, stop)

    def once(self, stop: Event) -> int:
        """Waits for no pause. Counts the alerts that were sent."""
        outbox = Outbox(self._target.name, self._per_hour, timedelta())
        with self._database.lock(self._target.name) as is_ours:
            if is_ours:
                with self._database.write() as connection:
                    outbox.hurry(connection, datetime.now(UTC))
        return self._drain(outbox, stop)

    def _drain(self, outbox: Outbox, stop: Event) -> int:
        sent = failures = 0
        while failures < FAILURES_IN_A_ROW and not stop.is_set() and (count := self._send_next(outbox)) is not None:
            sent += count
            failures = 0 if count else failures + 1
        return sent

    def _send_next(self, outbox: Outbox) -> int | None:
        """The alerts that it sent, which is 0 for a failure; None if there is nothing for this process to do."""
        with self._database.read() as connection:
            if not outbox.has_due(connection, datetime.now(UTC)):
                return None
        with self._database.lock(self._target.name) as is_ours:
            if not is_ours:
                return None
            with self._database.write() as connection:
                notice = outbox.next(connection, datetime.now(UTC))
            if notice is None:
                return None
            error = self._target.send(notice)
            with self._database.write() as connection:
                if error:
                    outbox.failed(connection, notice, error, datetime.now(UTC))
                else:
                    outbox.sent(connection, notice, datetime.now(UTC))
        self._tell(error)
        return 0 if error else len(notice.alerts)

    def _tell(self, error: str | None) -> None:
        if error and error != self._error:
            log.warning("alerts to %s: %s; they are kept, and tried again", self._target.name, error)
        elif self._error and not error:
            log.info("alerts reach %s again", self._target.name)
        self._error = error

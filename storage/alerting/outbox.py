"""What each target is still to get, and in which messages. Whoever writes here holds that target's lock."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, exists, func, select, update

from storage.alerting.alerts import Alert, delivered_by
from storage.hashing import digest
from storage.tables.alerting import alerts, deliveries

Form = Literal["single", "summary", "digest"]

HOUR = timedelta(hours=1)
SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(seconds=1), timedelta(minutes=5)

_row = deliveries.c


@dataclass(frozen=True, slots=True)
class Notice:
    """One message. Every try has the same id and the same alerts."""

    id: str
    form: Form
    alerts: list[Alert]


@dataclass(frozen=True, slots=True)
class Waiting:
    target: str | None  # None for alerts that the alert role hasn't taken yet
    alerts: int
    since: datetime
    error: str | None


def waiting(connection: Connection) -> list[Waiting]:
    oldest = func.min(alerts.c.raised)
    routed = select(_row.target, func.count(), oldest, func.max(_row.error)).join(alerts).where(_row.sent.is_(None))
    found = [Waiting(*row) for row in connection.execute(routed.group_by(_row.target).order_by(_row.target))]
    count, since = connection.execute(select(func.count(), oldest).where(~alerts.c.routed)).one()
    return [*found, Waiting(None, count, since, None)] if count else found


class Outbox:
    def __init__(self, target: str, per_hour: int, gather: timedelta) -> None:
        """A summary waits for `gather`, so that it takes in the whole of a burst."""
        self._target = target
        self._per_hour = per_hour
        self._gather = gather
        self._unsent = _row.sent.is_(None) & (_row.target == target)
        self._packed = self._unsent & _row.message.is_not(None)
        self._loose = self._unsent & _row.message.is_(None)

    def has_due(self, connection: Connection, now: datetime) -> bool:
        return bool(connection.scalar(select(exists().where(self._unsent, _row.due <= now))))

    def hurry(self, connection: Connection, now: datetime) -> None:
        """Ends every pause but a digest's."""
        connection.execute(
            update(deliveries).where(self._packed | self._loose & (_row.form == "summary")), {"due": now}
        )

    def next(self, connection: Connection, now: datetime) -> Notice | None:
        """Commit before sending it. The one that failed least goes first, so that a refused one holds up no other."""
        packed = select(_row.message, _row.form).where(self._packed, _row.due <= now)
        packed = packed.order_by(_row.failures, _row.first_tried).limit(1)
        if not connection.execute(packed).first():
            self._pack(connection, now)
        if not (first := connection.execute(packed).first()):
            return None
        return Notice(first.message, first.form, delivered_by(connection, self._unsent, _row.message == first.message))

    def sent(self, connection: Connection, notice: Notice, now: datetime) -> None:
        connection.execute(
            update(deliveries).where(self._unsent, _row.message == notice.id), {"sent": now, "error": None}
        )
        connection.execute(update(deliveries).where(self._packed), {"due": now})

    def failed(self, connection: Connection, notice: Notice, error: str, now: datetime) -> None:
        """The pause is half as long as the trouble has lasted."""
        failure = update(deliveries).values(failures=_row.failures + 1, error=error)
        connection.execute(failure.where(self._unsent, _row.message == notice.id))
        since = connection.scalar(select(func.min(_row.first_tried)).where(self._packed)) or now
        pause = min(max((now - since) / 2, SHORTEST_PAUSE), LONGEST_PAUSE)
        connection.execute(update(deliveries).where(self._packed), {"due": now + pause})

    def _pack(self, connection: Connection, now: datetime) -> None:
        """Puts what is due next into a message."""
        due = select(_row.alert_id, _row.form, alerts.c.rule).join(alerts).where(self._loose, _row.due <= now)
        for first in iter(lambda: connection.execute(due.order_by(_row.due, _row.alert_id).limit(1)).first(), None):
            chosen = self._loose & (_row.form == first.form)
            if first.form == "digest":
                chosen &= (_row.due <= now) & exists().where(alerts.c.id == _row.alert_id, alerts.c.rule == first.rule)
            elif not self._has_room(connection, first.form, now):
                later = now + (self._gather if first.form == "single" else timedelta(minutes=1))
                connection.execute(update(deliveries).where(chosen), {"form": "summary", "due": later})
                continue
            elif first.form == "single":
                chosen &= _row.alert_id == first.alert_id
            message = (
                first.alert_id if first.form == "single" else digest(first.form, self._target, first.alert_id)[:16]
            )
            connection.execute(update(deliveries).where(chosen), {"message": message, "first_tried": now, "due": now})
            return

    def _has_room(self, connection: Connection, form: Form, now: datetime) -> bool:
        """Messages that an outage holds back count too, since they will arrive together."""
        ours = _row.target == self._target
        last_sent = connection.scalar(
            select(_row.sent).where(ours, _row.sent.is_not(None)).order_by(_row.sent.desc()).limit(1)
        )
        held_back = self._packed & (_row.first_tried > min(last_sent, now - HOUR)) if last_sent else self._packed
        recent = select(func.count(_row.message.distinct())).where(_row.form == form)
        used = sum(connection.scalar(recent.where(part)) or 0 for part in (ours & (_row.sent > now - HOUR), held_back))
        return used < (self._per_hour if form == "single" else 1)

"""Messages that can't be handled, kept whole with the reason."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, func, select

from storage.database import put
from storage.errors import BadInput
from storage.records import storable
from storage.stream.protocol import Message
from storage.tables.streaming import quarantine

SHOWN_DIGITS = 12


@dataclass(frozen=True, slots=True)
class Held:
    id: str
    topic: str
    received: datetime
    reason: str
    key: str
    bytes: int
    digest: str  # the id is its start


def keep(connection: Connection, topic: str, message: Message, reason: str) -> None:
    put(
        connection,
        quarantine,
        digest=message.digest(topic),
        topic=topic,
        received=datetime.now(UTC),
        reason=storable(reason),
        key=storable(message.key),
        value=message.value,
    )


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(quarantine)) or 0


def every(connection: Connection) -> list[Held]:
    row = quarantine.c
    shown = func.substr(row.digest, 1, SHOWN_DIGITS), row.topic, row.received, row.reason, row.key
    return [
        Held(*row)
        for row in connection.execute(select(*shown, func.length(row.value), row.digest).order_by(row.received))
    ]


def named(connection: Connection, ids: list[str]) -> list[Held]:
    held = {name: one for one in every(connection) for name in (one.id, one.digest)}
    if unknown := [name for name in ids if name.lower() not in held]:
        raise BadInput(f"no message {unknown[0]} is in the quarantine; `spinmeter quarantine list` has their ids")
    return list(dict.fromkeys(held[name.lower()] for name in ids))


def message(connection: Connection, held: Held) -> Message:
    query = select(quarantine.c.key, quarantine.c.value).where(quarantine.c.digest == held.digest)
    return Message(*connection.execute(query).one())


def release(connection: Connection, held: Held) -> None:
    """Unless it has come back since it was read."""
    connection.execute(
        delete(quarantine).where(quarantine.c.digest == held.digest, quarantine.c.received == held.received)
    )

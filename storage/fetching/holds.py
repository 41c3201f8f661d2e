"""Hosts that asked, with Retry-After, to be left alone. Kept so that a restart honours it too."""

from datetime import UTC, datetime

from sqlalchemy import Connection, select

from storage.database import put
from storage.tables.fetching import holds


def save(connection: Connection, host: str, until: datetime) -> None:
    put(connection, holds, host=host, until=until)


def current(connection: Connection) -> dict[str, datetime]:
    return {row.host: row.until for row in connection.execute(select(holds).where(holds.c.until > datetime.now(UTC)))}

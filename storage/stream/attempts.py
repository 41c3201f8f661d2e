"""How often the handling of a message has begun without ending. A process that dies can't say so afterwards."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from storage.database import upsert
from storage.tables.streaming import attempts


def begin(connection: Connection, digests: Sequence[str]) -> dict[str, int]:
    """Each one's count, with this attempt."""
    again = upsert(connection, attempts).on_conflict_do_update(
        index_elements=["digest"], set_={"begun": attempts.c.begun + 1}
    )
    # In one order, so that two readers can't deadlock.
    connection.execute(again, [{"digest": digest, "begun": 1} for digest in sorted(set(digests))])
    return {row.digest: row.begun for row in connection.execute(select(attempts).where(attempts.c.digest.in_(digests)))}


def end(connection: Connection, digests: Sequence[str]) -> None:
    connection.execute(delete(attempts).where(attempts.c.digest.in_(digests)))

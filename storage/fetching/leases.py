"""Which fetcher may ask a host. One at a time does, so the limits for a host hold over all fetchers."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from storage import processes
from storage.database import put
from storage.tables.operating import leases


def take(connection: Connection, host: str, holder: str) -> bool:
    """Call it in a transaction that is `alone`."""
    other = connection.scalar(select(leases.c.holder).where(leases.c.host == host, leases.c.holder != holder))
    if other and other in set(connection.scalars(processes.live_ids(connection))):
        return False
    put(connection, leases, host=host, holder=holder)
    return True


def keep_only(connection: Connection, holder: str, hosts: Collection[str]) -> None:
    connection.execute(delete(leases).where(leases.c.holder == holder, leases.c.host.not_in(hosts)))

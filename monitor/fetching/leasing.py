"""Shares the hosts among fetchers. A fetcher leases a host for as long as it has work there."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import Connection

from monitor.http.client import Client
from storage.async_database import AsyncDatabase
from storage.fetching import holds, leases

AGAIN_SECONDS = 0.5


class Leases:
    def __init__(self, database: AsyncDatabase, client: Client, holder: str) -> None:
        self._database = database
        self._client = client
        self._holder = holder
        self._wanted: Counter[str] = Counter()
        self._held: set[str] = set()

    @asynccontextmanager
    async def on(self, host: str, *, wait: bool) -> AsyncIterator[bool]:
        """Says whether the host is this fetcher's now."""
        self._wanted[host] += 1
        try:
            while host not in self._held and not await self._take(host) and wait:
                await asyncio.sleep(AGAIN_SECONDS)
            yield host in self._held
        finally:
            self._wanted[host] -= 1

    async def give_up_idle(self) -> None:
        self._wanted = +self._wanted
        if not self._held.issubset(self._wanted):
            self._held.intersection_update(self._wanted)
            await self._database.write(leases.keep_only, self._holder, list(self._wanted))

    async def _take(self, host: str) -> bool:
        def take(connection: Connection) -> bool:
            is_ours = leases.take(connection, host, self._holder)
            if is_ours and (until := holds.current(connection).get(host)):  # another fetcher was told to stay away
                self._client.hosts[host].held_until = until
            return is_ours

        if await self._database.write(take):
            self._held.add(host)
        return host in self._held

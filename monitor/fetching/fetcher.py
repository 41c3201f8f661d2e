"""Polls feeds, and reads the pages that they list."""

import asyncio
import resource
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from monitor.fetching.feed_reader import FeedReader
from monitor.fetching.leasing import Leases
from monitor.fetching.page_reader import PageReader
from monitor.fetching.polling import Poller
from monitor.fetching.resources import open_resources
from monitor.services import Services
from storage import feeds
from storage.async_database import AsyncDatabase
from storage.feeds import Feed
from storage.fetching import entries
from storage.fetching.entries import Queue

WHENEVER = datetime(9000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Fetcher:
    database: AsyncDatabase
    poller: Poller
    pages: PageReader
    leases: Leases

    async def once(self) -> tuple[int, int]:
        """Polls every feed and reads every waiting page, due or not. Counts the feeds read and those that failed."""
        taken: set[int] = set()

        async def visit(feed: Feed) -> list[int]:
            async with self.leases.on(feed.host, wait=True):
                read = await self.poller.poll(feed)
            # Pages are read even if their feed is down now.
            for feed_id in {feed.id, *read} - taken:
                taken.add(feed_id)
                for queue in await self.database.read(entries.queues_due, WHENEVER, feed_id):
                    group.create_task(self.read(queue, WHENEVER, wait=True))
            return read

        async def share() -> None:
            while True:
                await asyncio.sleep(1)
                await self.leases.give_up_idle()

        # Failing feeds go last, or they could hold all of a host's turns until they time out.
        by_health = sorted(await self.database.read(feeds.every), key=lambda feed: feed.failures)
        async with asyncio.TaskGroup() as beside:
            sharing = beside.create_task(share())
            async with asyncio.TaskGroup() as group:
                visits = [group.create_task(visit(feed)) for feed in by_health]
            sharing.cancel()
        results = [task.result() for task in visits]
        return len(set().union(*results)), results.count([])

    async def read(self, queue: Queue, due_by: datetime, *, wait: bool) -> None:
        async with self.leases.on(queue.host, wait=wait) as is_ours:
            if is_ours:
                await self.pages.fetch_all(queue, due_by)


@asynccontextmanager
async def open_fetcher(services: Services) -> AsyncIterator[Fetcher]:
    _allow_many_connections()
    async with open_resources(services) as (database, client, parsers):
        poller = Poller(database, FeedReader(client, parsers), services.settings.poll_seconds)
        pages = PageReader(database, services.stream, client, parsers)
        yield Fetcher(database, poller, pages, Leases(database, client, services.pulse.id))


def _allow_many_connections() -> None:
    """Every host has its own connections, and its name is looked up in a thread, so that none waits for another."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS can refuse what it gives as the hard limit
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))

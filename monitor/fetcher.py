"""The fetch role: polls each feed when it is due, and reads the pages that it lists."""

import asyncio
import logging
import resource
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from consumers.cores import cores
from monitor.feeds.polling import Poller
from monitor.feeds.reading import FeedReader
from monitor.pages.client import Client
from monitor.pages.fetching import PageFetcher
from monitor.parsers import Parsers
from monitor.services import Services
from storage import entries, feeds, holds
from storage.async_database import AsyncDatabase
from storage.entries import Queue
from storage.errors import Unavailable
from storage.feeds import Feed

log = logging.getLogger(__name__)

MOST_PARSERS = 4  # one reads dozens of pages a second
LOOK_AHEAD = timedelta(seconds=2)  # how often the daemon looks for added feeds and pages that are due again
OUTAGE_PAUSE_SECONDS = 15
WHENEVER = datetime(9000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Fetcher:
    database: AsyncDatabase
    poller: Poller
    pages: PageFetcher

    async def once(self) -> tuple[int, int]:
        """Polls every feed and reads every waiting page, due or not. Counts the feeds read and those that failed."""
        taken: set[int] = set()

        async def visit(feed: Feed) -> list[int]:
            read = await self.poller.poll(feed)
            # Pages are read even if their feed is down now.
            for feed_id in {feed.id, *read} - taken:
                taken.add(feed_id)
                for queue in await self.database.read(entries.queues_due, WHENEVER, feed_id):
                    group.create_task(self.pages.fetch_all(queue, WHENEVER))
            return read

        # Failing feeds go last, or they could hold all of a host's turns until they time out.
        by_health = sorted(await self.database.read(feeds.every), key=lambda feed: feed.failures)
        async with asyncio.TaskGroup() as group:
            visits = [group.create_task(visit(feed)) for feed in by_health]
        results = [task.result() for task in visits]
        return len(set().union(*results)), results.count([])


class Schedule:
    """Gives APScheduler a job for each poll as it comes due. The database holds the times, so a restart keeps them."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._tasks = asyncio.TaskGroup()
        self._polling: set[int] = set()
        self._reading: set[Queue] = set()

    async def run(self) -> None:
        async with self._tasks:
            self._scheduler.start()
            try:
                while True:
                    await _patiently(self._look_ahead())
                    await asyncio.sleep(LOOK_AHEAD.total_seconds())
            finally:
                self._scheduler.remove_all_jobs()
                self._scheduler.shutdown(wait=False)

    async def _look_ahead(self) -> None:
        database, now = self._fetcher.database, datetime.now(UTC)
        busy = set(self._polling)  # before the query, whose answer is stale for a poll that ends meanwhile
        for feed_id, due in (await database.read(feeds.due_by, now + LOOK_AHEAD)).items():
            if feed_id not in busy:
                self._polling.add(feed_id)
                self._scheduler.add_job(self._start_poll, "date", [feed_id], run_date=due or now)
        await self._start_reading()

    async def _start_poll(self, feed_id: int) -> None:
        # Handed to the task group, since APScheduler would only log an error that should end the process.
        task = self._tasks.create_task(_patiently(self._poll(feed_id)))
        task.add_done_callback(lambda _: self._polling.discard(feed_id))

    async def _poll(self, feed_id: int) -> None:
        if feed := await self._fetcher.database.read(feeds.get, feed_id):
            for read in await self._fetcher.poller.poll(feed):
                await self._start_reading(read)

    async def _start_reading(self, feed_id: int | None = None) -> None:
        for queue in await self._fetcher.database.read(entries.queues_due, datetime.now(UTC), feed_id) - self._reading:
            self._reading.add(queue)
            self._tasks.create_task(self._read(queue))

    async def _read(self, queue: Queue) -> None:
        await _patiently(self._fetcher.pages.fetch_all(queue, datetime.now(UTC)))
        self._reading.discard(queue)


async def _patiently(work: Coroutine[None, None, None]) -> None:
    """Work that an outage cuts short is still due in the database, so it starts again by itself."""
    try:
        await work
    except* Unavailable as errors:
        log.warning("%s; trying again in %d s", errors.exceptions[0], OUTAGE_PAUSE_SECONDS)
        await asyncio.sleep(OUTAGE_PAUSE_SECONDS)


@asynccontextmanager
async def web_access(services: Services) -> AsyncIterator[tuple[AsyncDatabase, Client, Parsers]]:
    """The client and the parsers, with the Retry-After holds that earlier runs left."""
    with closing(AsyncDatabase(services.database)) as database, closing(Parsers(min(cores(), MOST_PARSERS))) as parsers:
        async with Client(services.settings.timeout, lambda *hold: database.write(holds.save, *hold)) as client:
            for host, until in (await database.read(holds.current)).items():
                client.hosts[host].held_until = until
            yield database, client, parsers


@asynccontextmanager
async def open_fetcher(services: Services) -> AsyncIterator[Fetcher]:
    _allow_many_connections()
    async with web_access(services) as (database, client, parsers):
        poller = Poller(database, FeedReader(client, parsers), services.settings.poll_seconds)
        yield Fetcher(database, poller, PageFetcher(database, services.stream, client, parsers))


def _allow_many_connections() -> None:
    """Every host has its own connections, and its name is looked up in a thread, so that none waits for another."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS can refuse what it gives as the hard limit
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))

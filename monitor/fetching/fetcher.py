"""The fetch role: polls each feed when it is due, and reads the pages that it lists."""

import asyncio
import resource
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from consumers import outages
from consumers.cores import cores
from monitor.fetching.feed_reader import FeedReader
from monitor.fetching.leasing import Leases
from monitor.fetching.page_reader import PageFetcher
from monitor.fetching.parsers import Parsers
from monitor.fetching.polling import Poller
from monitor.http.client import Client
from monitor.operation.pulse import Pulse
from monitor.services import Services
from storage import addresses, entries, feeds, holds
from storage.async_database import AsyncDatabase
from storage.entries import Queue
from storage.errors import Unavailable, first_of
from storage.feeds import Feed

MOST_PARSERS = 4  # one reads dozens of pages a second
LOOK_AHEAD = timedelta(seconds=2)  # how often the daemon looks for added feeds and pages that are due again
TIMER_SLACK = timedelta(seconds=0.1)
WHENEVER = datetime(9000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Fetcher:
    database: AsyncDatabase
    poller: Poller
    pages: PageFetcher
    leases: Leases

    async def once(self) -> tuple[int, int]:
        """Polls every feed and reads every waiting page, due or not. Counts the feeds read and those that failed."""
        taken: set[int] = set()

        async def visit(feed: Feed) -> list[int]:
            async with self.leases.on(_host(feed), wait=True):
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


class Schedule:
    """Gives APScheduler a job for each poll as it comes due. The database holds the times, so a restart keeps them."""

    def __init__(self, fetcher: Fetcher, pulse: Pulse) -> None:
        self._fetcher = fetcher
        self._pulse = pulse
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
        await self._fetcher.leases.give_up_idle()

    async def _start_poll(self, feed_id: int) -> None:
        # Handed to the task group, since APScheduler would only log an error that should end the process.
        task = self._tasks.create_task(_patiently(self._poll(feed_id)))
        task.add_done_callback(lambda _: self._polling.discard(feed_id))

    async def _poll(self, feed_id: int) -> None:
        fetcher = self._fetcher
        if (feed := await fetcher.database.read(feeds.get, feed_id)) is None or not _is_due(feed):
            return
        async with fetcher.leases.on(_host(feed), wait=False) as is_ours:
            # Another fetcher may have polled it just now.
            if is_ours and (feed := await fetcher.database.read(feeds.get, feed_id)) and _is_due(feed):
                for read in await fetcher.poller.poll(feed):
                    await self._start_reading(read)

    async def _start_reading(self, feed_id: int | None = None) -> None:
        if self._pulse.outage():  # a page that can't be published would be asked for again and again
            return
        for queue in await self._fetcher.database.read(entries.queues_due, datetime.now(UTC), feed_id) - self._reading:
            self._reading.add(queue)
            self._tasks.create_task(self._read(queue))

    async def _read(self, queue: Queue) -> None:
        await _patiently(self._fetcher.read(queue, datetime.now(UTC), wait=False))
        self._reading.discard(queue)


def _host(feed: Feed) -> str:
    return addresses.host(addresses.parse(feed.url))


def _is_due(feed: Feed) -> bool:
    return feed.next_poll is None or feed.next_poll <= datetime.now(UTC) + TIMER_SLACK


async def _patiently(work: Coroutine[None, None, None]) -> None:
    """Work that an outage cuts short is still due in the database, so it starts again by itself."""
    try:
        await work
    except* Unavailable as errors:
        outages.note(first_of(errors))
        await asyncio.sleep(outages.LONGEST_PAUSE_SECONDS)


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
        pages = PageFetcher(database, services.stream, client, parsers)
        yield Fetcher(database, poller, pages, Leases(database, client, services.pulse.id))


def _allow_many_connections() -> None:
    """Every host has its own connections, and its name is looked up in a thread, so that none waits for another."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS can refuse what it gives as the hard limit
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))

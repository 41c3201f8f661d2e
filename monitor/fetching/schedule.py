"""The daemon's timetable: each feed is polled when it is due, and each page read once it waits."""

import asyncio
from collections.abc import Coroutine
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from consumers import outages
from monitor.fetching.fetcher import Fetcher
from monitor.pulse import Pulse
from storage import feeds
from storage.errors import Unavailable, first_of
from storage.feeds import Feed
from storage.fetching import entries
from storage.fetching.entries import Queue

LOOK_AHEAD = timedelta(seconds=2)  # how often the daemon looks for added feeds and pages that are due again
TIMER_SLACK = timedelta(seconds=0.1)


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
        async with fetcher.leases.on(feed.host, wait=False) as is_ours:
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


def _is_due(feed: Feed) -> bool:
    return feed.next_poll is None or feed.next_poll <= datetime.now(UTC) + TIMER_SLACK


async def _patiently(work: Coroutine[None, None, None]) -> None:
    """Work that an outage cuts short is still due in the database, so it starts again by itself."""
    try:
        await work
    except* Unavailable as errors:
        outages.note(first_of(errors))
        await asyncio.sleep(outages.LONGEST_PAUSE_SECONDS)

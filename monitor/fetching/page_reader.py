"""From a waiting entry to an article on the stream, or to the reason why there is none."""

import asyncio
import logging
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from functools import partial
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from monitor.fetching import pace
from monitor.fetching.assembly import assemble
from monitor.fetching.identity import identify, needs_stand_in
from monitor.fetching.parsers import Parsers
from monitor.http.client import Client
from monitor.http.failures import TryLater
from monitor.http.hosts import IN_FLIGHT
from monitor.http.robots import Robots
from monitor.pages.extract import Page, extract, full_story
from monitor.pages.redirects import LEADS_AWAY, leads_away
from monitor.pages.wall_wording import ERROR
from storage import addresses, articles
from storage.async_database import AsyncDatabase
from storage.errors import BadInput
from storage.fetching import entries
from storage.fetching.entries import Queue, Waiting
from storage.stream import messages
from storage.stream.protocol import ARTICLES, Stream

log = logging.getLogger(__name__)

PAGES_IN_MEMORY = 256
SLOW_SECONDS = 1
MAY_PASS = (ERROR.reason, "HTTP 404 Not Found", LEADS_AWAY)


class PageReader:
    def __init__(self, database: AsyncDatabase, stream: Stream, client: Client, parsers: Parsers) -> None:
        self.outcomes: Counter[str] = Counter()  # of pages: queued, then read, known, unreadable or postponed
        self._database = database
        self._stream = stream
        self._client = client
        self._parsers = parsers
        self._robots = Robots(client)
        # A host's backlog waits here, not in the client, so that a poll of its feed isn't queued behind it.
        self._host_turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(IN_FLIGHT))
        self._room = asyncio.Semaphore(PAGES_IN_MEMORY)
        # Likewise for the parsers.
        self._parser_turns = asyncio.Semaphore(2 * parsers.processes)
        # Feeds that list one link take turns, so that the second finds it read.
        self._link_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def fetch_all(self, queue: Queue, due_by: datetime) -> None:
        keys = await self._database.read(entries.keys_due, queue, due_by)
        self.outcomes["queued"] += len(keys)
        left = iter(keys)

        async def work() -> None:
            for key in left:
                async with self._link_turns.setdefault(key, asyncio.Lock()):
                    waiting = await self._database.write(_still_to_read, queue.feed_id, key)
                    self.outcomes[await self._fetch(waiting) if waiting else "known"] += 1

        async with asyncio.TaskGroup() as group:
            for _ in keys[: 2 * IN_FLIGHT]:
                group.create_task(work())

    async def _fetch(self, waiting: Waiting) -> str:
        page = None
        try:
            page, address = await self._page(waiting)
            await self._publish(waiting, page, address)
        except BadInput as error:
            return await self._leave(waiting, page, error)
        await self._database.write(entries.finish, waiting)
        return "read"

    async def _page(self, waiting: Waiting) -> tuple[Page, str]:
        """With its last address. Raises only a failure that is worth waiting out; any other is the page's reason."""
        link = waiting.entry.link
        try:
            if "link" in waiting.shared and await self._text_from_feed(waiting):
                raise BadInput("its page holds other entries too")
            async with self._host_turns[addresses.host(addresses.parse(link))]:
                return await self._read(waiting)
        except BadInput as error:
            if isinstance(error, TryLater) and _has_time(waiting):
                raise
            return Page(reason=str(error)), link

    async def _read(self, waiting: Waiting) -> tuple[Page, str]:
        admit = partial(self._robots.admit, trusted=waiting.feed_url)
        await admit(waiting.entry.link)
        async with AsyncExitStack() as room:
            await room.enter_async_context(self._room)
            download = asyncio.create_task(
                self._client.get(waiting.entry.link, trusted=waiting.feed_url, before_redirect=admit)
            )
            try:
                if (await asyncio.wait([download], timeout=SLOW_SECONDS))[1]:
                    await room.aclose()  # or enough slow hosts would fill it, and hold up all the others
                response = await download
            finally:
                download.cancel()
            async with self._parser_turns:
                page = await self._parsers.call(
                    partial(extract, title=waiting.entry.title, charset=response.charset), response.body, response.url
                )
        if not page.reason and leads_away(waiting.entry.link, response.url, page, waiting.entry.title):
            raise BadInput(LEADS_AWAY)
        return page, response.url

    async def _text_from_feed(self, waiting: Waiting) -> str | None:
        entry = waiting.entry
        return await self._parsers.call(full_story, entry.content, entry.title) if entry.content else None

    async def _publish(self, waiting: Waiting, page: Page, address: str) -> None:
        """Returns once the stream has acknowledged it."""
        body = await self._text_from_feed(waiting) if page.reason else page.body
        if not body:
            raise BadInput(page.reason)
        # A wall's address and metadata aren't the story's.
        story, address = (None, waiting.entry.link) if page.reason else (page, address)
        article = assemble(waiting, story, address, body, datetime.now(UTC))
        if revision := await self._database.write(identify, article, waiting, story):
            await asyncio.to_thread(self._stream.publish, ARTICLES, [messages.encode(revision)])

    async def _leave(self, waiting: Waiting, page: Page | None, error: BadInput) -> str:
        now, reason, outcome = datetime.now(UTC), str(error), "unreadable"
        retry = pace.next_look(waiting.attempts, now) if reason in MAY_PASS else None
        if isinstance(error, TryLater) and _has_time(waiting):
            retry = pace.after(now, pace.back_off(waiting.attempts + 1), error.not_before)
            reason, outcome = f"{reason}; it will be tried again", "postponed"
        log.warning("%s: %s", addresses.without_login(waiting.entry.link), reason)
        await self._database.write(_leave_unread, waiting, page, reason, retry)
        return outcome


def _has_time(waiting: Waiting) -> bool:
    return not pace.gives_up_page(waiting.attempts, waiting.first_seen, datetime.now(UTC))


def _still_to_read(connection: Connection, feed_id: int, link_key: str) -> Waiting | None:
    waiting = entries.waiting(connection, feed_id, link_key)
    if waiting and entries.read_for_another_feed(connection, waiting):
        entries.finish(connection, waiting)
        return None
    return waiting


def _leave_unread(
    connection: Connection, waiting: Waiting, page: Page | None, reason: str, retry: datetime | None
) -> None:
    """Stores the article with its reason, so that reports count it as unscored."""
    article = assemble(waiting, page, waiting.entry.link, "", datetime.now(UTC))
    if needs_stand_in(connection, article, waiting):
        articles.save(connection, article, reason)
    if retry:
        entries.postpone(connection, waiting, retry)
    else:
        entries.finish(connection, waiting)

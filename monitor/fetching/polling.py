"""One poll of one feed: read it, queue its new entries, and say when to come back."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from monitor.fetching import pace
from monitor.fetching.feed_reader import FeedReader, NotAFeed, Reading
from monitor.http.failures import TryLater
from storage import feeds
from storage.addresses import without_login
from storage.async_database import AsyncDatabase
from storage.errors import BadInput
from storage.feeds import MAX_ADDRESS_BYTES, Feed, Poll
from storage.fetching import entries
from storage.records import Entry, Subscription, storable

log = logging.getLogger(__name__)


class Poller:
    def __init__(self, database: AsyncDatabase, reader: FeedReader, shortest: float) -> None:
        self._database = database
        self._reader = reader
        self._shortest = shortest

    async def poll(self, feed: Feed) -> list[int]:
        """The ids of the feeds that were read: this one, none, or those of the home page that it proves to be."""
        started = datetime.now(UTC)
        try:
            reading = await self._read(feed)
        except BadInput as error:
            if isinstance(error, NotAFeed) and (found := await self._replace_home_page(feed, error)):
                return [read for other in found for read in await self.poll(other)]
            log.warning("%s: %s", without_login(feed.url), error)
            await self._database.write(self._record_failure, feed.id, started, error)
            return []
        if reading.trouble:
            log.warning("%s: %s", without_login(feed.url), reading.trouble)
        if reading.feed and (skipped := _without_own_link(reading.feed.entries)):
            log.warning(
                "%s: skipped %d of its entries, for want of a link of their own", without_login(feed.url), skipped
            )
        await self._database.write(self._record, feed.id, started, reading)
        return [feed.id]

    async def _read(self, feed: Feed) -> Reading:
        # After a failure it starts again from the user's address, in case the "permanent" move was undone.
        address = feed.moved_to if feed.moved_to and feed.failures % 2 == 0 else feed.url
        reading = await self._reader.read(address, feed.url, pace.conditions(feed))
        moved_to = reading.response.moved_to or (address if address != feed.url else None)
        return replace(reading, response=replace(reading.response, moved_to=moved_to))

    async def _replace_home_page(self, feed: Feed, error: NotAFeed) -> list[Feed]:
        if feed.interval_seconds is not None:  # it has been a feed, so this is its site's error page
            return []
        found = await self._reader.discover(error.response, feed.url)
        if not found:
            return []
        log.info(
            "%s is a web page; following its feeds: %s", without_login(feed.url), ", ".join(map(without_login, found))
        )
        return await self._database.write(_swap, feed, found)

    def _record(self, connection: Connection, feed_id: int, started: datetime, reading: Reading) -> None:
        if (feed := feeds.get(connection, feed_id)) is None:  # removed meanwhile
            return
        now, parsed, headers = datetime.now(UTC), reading.feed, reading.response.headers
        listed = parsed.entries if parsed else ()
        new = entries.offer(connection, feed.id, listed, now, backlog=feed.interval_seconds is None)
        interval = pace.interval(feed.interval_seconds, listed, new, now, self._shortest)
        moved_to = reading.response.moved_to
        feed = replace(
            feed,
            moved_to=moved_to if moved_to and len(moved_to) <= MAX_ADDRESS_BYTES else None,
            unchanged=0 if parsed else feed.unchanged + 1,
            last_poll=started,
            next_poll=pace.after(now, interval),
            interval_seconds=interval,
            failures=0,
            error=reading.trouble and storable(reading.trouble),
        )
        if parsed:
            # An index can stay the same while its sitemaps change.
            etag, modified = (None if parsed.sitemaps else _sendable(headers.get(n)) for n in ("ETag", "Last-Modified"))
            outlet = feed.outlet or feeds.outlet_for(connection, feed.url, parsed.title)
            feed = replace(feed, outlet=outlet, etag=etag, last_modified=modified)
        count = len(listed) if parsed else None
        feeds.record(connection, feed, Poll(started, (now - started).total_seconds(), count, new, feed.error))

    def _record_failure(self, connection: Connection, feed_id: int, started: datetime, error: BadInput) -> None:
        if (feed := feeds.get(connection, feed_id)) is None:
            return
        now, not_before = datetime.now(UTC), error.not_before if isinstance(error, TryLater) else None
        next_poll = pace.after(now, pace.back_off(feed.failures + 1, self._shortest), not_before)
        feed = replace(
            feed, last_poll=started, next_poll=next_poll, failures=feed.failures + 1, error=storable(str(error))
        )
        feeds.record(connection, feed, Poll(started, (now - started).total_seconds(), None, 0, feed.error))


def _without_own_link(listed: Sequence[Entry]) -> int:
    headlines = {(entry.link, entry.title) for entry in listed}
    return len(headlines) - len({link for link, _ in headlines if link})


def _swap(connection: Connection, page: Feed, found: dict[str, str]) -> list[Feed]:
    feeds.remove(connection, page.id)
    return feeds.add_found(connection, Subscription(page.url, page.outlet), found)


def _sendable(header: str | None) -> str | None:
    return header if header and header.isascii() and header.isprintable() else None

"""Reads what an address holds: a feed, the sitemaps of an index, or a home page's list of feeds."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import urljoin

from monitor.feeds.discovery import find_feeds
from monitor.feeds.formats import parse_feed
from monitor.feeds.parsed import ParsedFeed, check_entry_count
from monitor.fetching.parsers import Parsers
from monitor.http.client import MAX_FEED_BYTES, Client, Response
from monitor.http.failures import TryLater
from storage.addresses import without_login
from storage.errors import BadInput
from storage.feeds import MAX_ADDRESS_BYTES

NEWEST_SITEMAPS = 20
MOST_FEEDS_OF_A_PAGE = 20
USUAL_PLACES = ("/feed", "/rss", "/feed.xml", "/rss.xml", "/atom.xml", "/index.xml", "/news-sitemap.xml")


class NotAFeed(BadInput):
    def __init__(self, cause: BadInput, response: Response) -> None:
        super().__init__(str(cause))
        self.response = response


@dataclass(frozen=True, slots=True)
class Reading:
    response: Response
    feed: ParsedFeed | None  # None when it is unchanged
    trouble: str | None = None  # with a part of it; the rest was read


class FeedReader:
    def __init__(self, client: Client, parsers: Parsers) -> None:
        self._client = client
        self._parsers = parsers

    async def read(self, address: str, trusted: str, conditions: Mapping[str, str] | None = None) -> Reading:
        reading = await self._read_one(address, trusted, conditions)
        if reading.feed is None or not reading.feed.sitemaps:
            return reading
        index, children = reading.feed, reading.feed.sitemaps[:NEWEST_SITEMAPS]
        results = await asyncio.gather(*(self._try(child, trusted) for child in children))
        results = [BadInput("it is an index too; add it by itself") if _is_index(r) else r for r in results]
        parts = [result for result in results if isinstance(result, ParsedFeed)]
        troubles = [
            f"its sitemap {without_login(child)}: {result}"
            for child, result in zip(children, results, strict=True)
            if isinstance(result, BadInput)
        ]
        if not parts:
            raise BadInput(troubles[0])
        entries = tuple(entry for part in parts for entry in part.entries)
        check_entry_count(len(entries))
        whole = replace(index, title=index.title or parts[0].title, entries=entries)
        return Reading(reading.response, whole, next(iter(troubles), None))

    async def discover(self, page: Response, trusted: str) -> dict[str, str]:
        """The title of each working feed that a home page names, by address; if it names none, one in a usual place."""
        try:
            links = await self._parsers.call(find_feeds, page.body, page.url)
        except BadInput:
            return {}
        named = [link for link in links if len(link.encode()) <= MAX_ADDRESS_BYTES][:MOST_FEEDS_OF_A_PAGE]
        is_home = urljoin(page.url, "/") == page.url.rstrip("/") + "/"
        addresses = named or [urljoin(page.url, place) for place in USUAL_PLACES if is_home]
        results = await asyncio.gather(*(self._try(address, trusted) for address in addresses))
        found = [(a, r.title) for a, r in zip(addresses, results, strict=True) if isinstance(r, ParsedFeed)]
        return dict(found if named else found[:1])

    async def _read_one(self, address: str, trusted: str, conditions: Mapping[str, str] | None = None) -> Reading:
        response = await self._client.get(address, trusted=trusted, limit=MAX_FEED_BYTES, headers=conditions)
        if response.status == 304 and conditions:
            return Reading(response, None)
        try:
            return Reading(
                response, await self._parsers.call(parse_feed, response.body, response.url, response.charset)
            )
        except TryLater:
            raise
        except BadInput as error:
            raise NotAFeed(error, response) from error

    async def _try(self, address: str, trusted: str) -> ParsedFeed | BadInput | None:
        try:
            return (await self._read_one(address, trusted)).feed
        except BadInput as error:
            return error


def _is_index(result: ParsedFeed | BadInput | None) -> bool:
    return isinstance(result, ParsedFeed) and bool(result.sitemaps)

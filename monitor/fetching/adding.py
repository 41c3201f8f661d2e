"""`feeds add`: looks at each address first, so that a home page gives its feeds and a typo shows at once."""

import asyncio
import logging

from monitor.fetching.feed_reader import FeedReader, NotAFeed
from monitor.fetching.resources import open_resources
from monitor.services import Services
from storage import addresses, feeds
from storage.errors import BadInput
from storage.feeds import Feed
from storage.records import Subscription

log = logging.getLogger(__name__)


async def add_feeds(services: Services, wanted: list[Subscription]) -> list[list[Feed] | BadInput]:
    """For each address, the feeds that it gave, or why it gave none."""
    async with open_resources(services) as (database, client, parsers):
        reader = FeedReader(client, parsers)

        async def add(one: Subscription) -> list[Feed] | BadInput:
            try:
                feeds.check_address(one.url.strip())
                known = await database.read(feeds.find, one.url)
                found = {one.url: ""} if known else await _look(reader, one.url)
                return await database.write(feeds.add_found, one, found)
            except BadInput as error:
                return error

        return await asyncio.gather(*map(add, wanted))


async def _look(reader: FeedReader, url: str) -> dict[str, str]:
    """The title of each feed that the address stands for. One that is down now is taken on trust."""
    try:
        reading = await reader.read(url, url)
    except NotAFeed as error:
        if found := await reader.discover(error.response, url):
            return found
        raise BadInput(f"{addresses.without_login(url)}: {error}, and it names no feed") from error
    except BadInput as error:
        log.warning("%s: %s; added all the same", addresses.without_login(url), error)
        return {url: ""}
    return {url: reading.feed.title if reading.feed else ""}

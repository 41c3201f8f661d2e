"""What polling and `feeds add` both work with."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from consumers.cores import cores
from monitor.fetching.parsers import Parsers
from monitor.http.client import Client
from monitor.services import Services
from storage.async_database import AsyncDatabase
from storage.fetching import holds

MOST_PARSERS = 4  # one reads dozens of pages a second


@asynccontextmanager
async def open_resources(services: Services) -> AsyncIterator[tuple[AsyncDatabase, Client, Parsers]]:
    """The client and the parsers, with the Retry-After holds that earlier runs left."""
    with closing(AsyncDatabase(services.database)) as database, closing(Parsers(min(cores(), MOST_PARSERS))) as parsers:
        async with Client(services.settings.timeout, lambda *hold: database.write(holds.save, *hold)) as client:
            for host, until in (await database.read(holds.current)).items():
                client.hosts[host].held_until = until
            yield database, client, parsers

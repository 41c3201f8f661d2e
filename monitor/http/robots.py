"""robots.txt, as RFC 9309 has it, with Crawl-delay. It governs pages; a feed is read because the user asked."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field

from protego import Protego

from monitor.http.client import AGENT, Client
from monitor.http.failures import TryLater
from storage import addresses
from storage.errors import BadInput

KEEP_RULES_SECONDS = 6 * 3600
KEEP_FAILURE_SECONDS = 30
LONGEST_DELAY_SECONDS = 600


@dataclass(slots=True)
class _Site:
    rules: Protego | TryLater | None = None
    expires: float = 0.0
    last_request: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Robots:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._sites: dict[str, _Site] = defaultdict(_Site)

    async def admit(self, address: str, trusted: str) -> None:
        """Returns when the page may be requested, and raises if it may not."""
        origin = str(addresses.parse(address).origin())
        site = self._sites[origin]
        async with site.lock:
            if site.rules is None or time.monotonic() > site.expires:
                site.rules = await self._fetch(origin, trusted)
                site.last_request = time.monotonic()
                keep = KEEP_FAILURE_SECONDS if isinstance(site.rules, TryLater) else KEEP_RULES_SECONDS
                site.expires = time.monotonic() + keep
            if isinstance(site.rules, TryLater):
                raise TryLater(f"robots.txt can't be read: {site.rules}", site.rules.not_before)
            if not site.rules.can_fetch(address, AGENT):
                raise BadInput("robots.txt forbids reading it")
            if delay := site.rules.crawl_delay(AGENT):
                await asyncio.sleep(site.last_request + min(delay, LONGEST_DELAY_SECONDS) - time.monotonic())
                site.last_request = time.monotonic()

    async def _fetch(self, origin: str, trusted: str) -> Protego | TryLater:
        try:
            response = await self._client.get(f"{origin}/robots.txt", trusted=trusted)
        except TryLater as error:
            return error
        except BadInput:
            return Protego.parse("")
        return Protego.parse(response.body[: 512 * 1024].decode("utf-8-sig", "replace"))

"""Politeness to one host and port: few requests at once, and none while it has asked for rest."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from monitor.http.failures import TryLater
from monitor.text.dates import parse_date

IN_FLIGHT = 4
WAITED_OUT = timedelta(seconds=5)  # a longer Retry-After fails the request, which is then scheduled
LONGEST_HOLD = timedelta(days=1)  # a feed is never given up, whatever its server says


class Host:
    def __init__(self) -> None:
        self.held_until: datetime | None = None
        self._slots = asyncio.Semaphore(IN_FLIGHT)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._slots:
            while self.held_until and (left := self.held_until - datetime.now(UTC)) > timedelta(0):
                if left > WAITED_OUT:
                    until = f"{self.held_until:%Y-%m-%d %H:%M:%S} UTC"
                    raise TryLater(f"the site asked, with Retry-After, for no requests until {until}", self.held_until)
                await asyncio.sleep(left.total_seconds())
            yield


def retry_after(header: str, now: datetime) -> datetime | None:
    header = header.strip()
    if header.isascii() and header.isdigit():
        return now + timedelta(seconds=min(float(header), LONGEST_HOLD.total_seconds()))
    until = parse_date(header)
    return until and min(until, now + LONGEST_HOLD)

"""The one HTTP client. Every request goes through its limits, its guard and its politeness."""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import responses
from importlib.metadata import version
from typing import Self

import aiohttp
from yarl import URL

from monitor.http.failures import TryLater
from monitor.http.guard import PrivateAddress, public_socket
from monitor.http.hosts import Host, retry_after
from storage import addresses
from storage.errors import BadInput

AGENT = "spinmeter"
MAX_REDIRECTS = 10
MAX_PAGE_BYTES = 15 * 2**20
MAX_FEED_BYTES = 50 * 2**20
PERMANENT, TEMPORARY = (301, 308), (302, 303, 307)


@dataclass(frozen=True, slots=True)
class Response:
    url: str  # after redirects
    status: int  # 2xx, or 304
    headers: Mapping[str, str]
    charset: str | None
    body: bytes
    moved_to: str | None  # where redirects led before the first that was temporary


class Client:
    def __init__(self, timeout: float, on_hold: Callable[[str, datetime], Awaitable[None]] | None = None) -> None:
        self.hosts: dict[str, Host] = defaultdict(Host)
        self._timeout = timeout
        self._on_hold = on_hold

    async def __aenter__(self) -> Self:
        # Apart, so that a connection opened for a trusted host is never reused for a guarded request.
        self._trusting, self._guarded = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=factory),
                headers={"User-Agent": f"{AGENT}/{version('spinmeter')} (news research; obeys robots.txt)"},
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_line_size=65_536,
                max_field_size=65_536,  # content security policies run long
            )
            for factory in (None, public_socket)
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._trusting.close()
        await self._guarded.close()

    async def get(
        self,
        address: str,
        *,
        trusted: str,
        limit: int = MAX_PAGE_BYTES,
        headers: Mapping[str, str] | None = None,
        before_redirect: Callable[[str], Awaitable[None]] | None = None,
    ) -> Response:
        """`trusted` is the address that the user gave: only its host may be a private one."""
        url, own_host = addresses.parse(address), addresses.parse(trusted).host
        seconds_left, moved_to, all_permanent = self._timeout, None, True
        for _ in range(MAX_REDIRECTS + 1):
            # The clock stands still in the queue, which is no fault of this request's.
            async with self.hosts[addresses.host(url)].turn():
                started = time.monotonic()
                session = self._trusting if url.host == own_host else self._guarded
                reply, body = await self._request(session, url, headers, limit, seconds_left)
                seconds_left -= time.monotonic() - started
                await self._check_status(url, reply)
            if reply.status not in PERMANENT + TEMPORARY:
                return Response(str(url), reply.status, reply.headers, reply.charset, body, moved_to)
            url = _follow(url, reply.headers.get("Location", ""))
            if all_permanent := all_permanent and reply.status in PERMANENT:
                moved_to = str(url)
            if before_redirect:
                await before_redirect(str(url))
        raise BadInput(f"more than {MAX_REDIRECTS} redirects")

    async def _request(
        self, session: aiohttp.ClientSession, url: URL, headers: Mapping[str, str] | None, limit: int, seconds: float
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        try:
            async with asyncio.timeout(seconds), session.get(url, headers=headers, allow_redirects=False) as reply:
                return reply, await _read(reply, limit) if reply.status < 300 else b""
        except TimeoutError as error:
            raise TryLater(f"timed out after {self._timeout:g} s") from error
        except aiohttp.ClientConnectorCertificateError as error:
            raise TryLater(f"its TLS certificate can't be trusted: {error.certificate_error}") from error
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, PrivateAddress):
                raise BadInput(f"refused: {url.host} is a private address, and not the feed's own host") from error
            raise TryLater(f"can't connect to {addresses.host(url)}: {_cause(error)}") from error
        except (aiohttp.InvalidURL, ValueError) as error:
            raise BadInput("not a valid address") from error
        except (aiohttp.ClientError, OSError) as error:
            cause = error.message if isinstance(error, aiohttp.ClientResponseError) else str(error)
            raise TryLater(f"broken answer: {' '.join(cause.split())[:200]}") from error

    async def _check_status(self, url: URL, reply: aiohttp.ClientResponse) -> None:
        if reply.status < 300 or reply.status in (304, *PERMANENT, *TEMPORARY):
            return
        message = f"HTTP {reply.status} {responses.get(reply.status, '')}".strip()
        if reply.status not in (408, 425, 429) and reply.status < 500:
            raise BadInput(message)
        host = self.hosts[addresses.host(url)]
        if until := retry_after(reply.headers.get("Retry-After", ""), datetime.now(UTC)):
            host.held_until = until = max(until, host.held_until or until)
            if self._on_hold:
                await self._on_hold(addresses.host(url), until)
        raise TryLater(message, until)


async def _read(reply: aiohttp.ClientResponse, limit: int) -> bytes:
    """The limit counts what comes out of decompression."""
    body = bytearray()
    async for chunk in reply.content.iter_chunked(2**16):
        body += chunk
        if max(len(body), reply.content_length or 0) > limit:
            raise BadInput(f"too large: over the limit of {limit / 2**20:g} MiB")
    return bytes(body)


def _follow(url: URL, location: str) -> URL:
    try:
        return addresses.parse(str(url.join(URL(location))) if location else "")
    except (ValueError, BadInput) as error:
        raise BadInput(f"redirects to what is not an http or https address: {location[:200]!r}") from error


def _cause(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "the host's name is not found"
    if isinstance(error, aiohttp.ClientSSLError) or not error.errno:
        return str(error.os_error)
    return os.strerror(error.errno).lower()

"""What `score` reads: a text file, an HTML file, a web page or standard input."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from monitor.files.lines import decode
from monitor.scoring import Text
from storage.errors import BadInput
from storage.records import whole_text

MAX_FILE_BYTES = 15 * 2**20
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|!--|html|head|body|meta|title|article|div|h1|p)(?![\w@])", re.I
)


def read(name: str, *, lines: bool, timeout: float) -> Text:
    if name.lower().startswith(("http://", "https://")):
        return _download(name, lines, timeout)
    try:
        with Path(name).open("rb") if name != "-" else sys.stdin.buffer as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadInput(str(error.strerror).lower()) from error
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"too large: over the limit of {MAX_FILE_BYTES // 2**20} MiB")
    text = decode(data)
    if name.lower().endswith((".html", ".htm", ".xhtml")) or _HTML.match(text):
        return _from_html(name, data, None, lines)
    return Text.of(name, text, lines=lines)


def _download(address: str, lines: bool, timeout: float) -> Text:
    import asyncio

    from monitor.http.client import Client, Response
    from storage.addresses import clean, without_login

    async def get() -> Response:
        async with Client(timeout) as client:
            return await client.get(address, trusted=address)

    response = asyncio.run(get())
    name, url = without_login(address), clean(response.url)
    if response.headers.get("Content-Type", "").startswith("text/plain") and not _HTML.match(
        text := decode(response.body)
    ):
        return replace(Text.of(name, text, lines=lines), url=url)
    return _from_html(name, response.body, url, lines, response.charset)


def _from_html(name: str, data: bytes, url: str | None, lines: bool, charset: str | None = None) -> Text:
    from monitor.pages.extract import extract
    from monitor.pages.redirects import LEADS_AWAY, leads_away

    page = extract(data, url, charset=charset)
    if page.reason:
        raise BadInput(page.reason)
    if url and leads_away(name, url, page):
        raise BadInput(LEADS_AWAY)
    text = Text.of(name, whole_text(page.title, page.body), lines=lines, titled=bool(page.title))
    return replace(text, url=url, published=page.published.isoformat() if page.published else None)

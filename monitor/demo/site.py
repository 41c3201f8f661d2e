"""Serves stories on loopback as news sites do: an RSS feed for each outlet and a page for each story."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from email.utils import format_datetime
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Story:
    outlet: str
    title: str
    text: str  # a paragraph on each line
    published: datetime | None


@contextmanager
def serve_stories(stories: Iterable[Story]) -> Iterator[list[str]]:
    """Yields the feeds' URLs, one for each outlet, in the order that the outlets first appear."""
    by_outlet: dict[str, list[Story]] = defaultdict(list)
    for story in stories:
        by_outlet[story.outlet].append(story)
    with _Server() as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        feeds = []
        for position, (outlet, own) in enumerate(by_outlet.items(), 1):
            home = f"/{position}-{_slug(outlet)}"
            pages = {f"{home}/{number}-{_slug(story.title)}.html": story for number, story in enumerate(own, 1)}
            for path, story in pages.items():
                server.documents[path] = ("text/html", _page(story, home))
            server.documents[f"{home}/feed.xml"] = ("application/rss+xml", _feed(outlet, origin, home, pages))
            feeds.append(f"{origin}{home}/feed.xml")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.1}, daemon=True).start()
        try:
            yield feeds
        finally:
            server.shutdown()


def _slug(name: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", name.lower())[:8])


def _feed(outlet: str, origin: str, home: str, pages: dict[str, Story]) -> str:
    items = "\n".join(_item(story, origin + path) for path, story in pages.items())
    feed = f"""<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0"><channel>
<title>{escape(outlet)}</title>
<link>{origin}{home}/</link>
<description>The latest from {escape(outlet)}</description>
{items}
</channel></rss>
"""
    return _NOT_ALLOWED_IN_XML.sub(" ", feed)


def _item(story: Story, url: str) -> str:
    date = f"<pubDate>{format_datetime(story.published)}</pubDate>" if story.published else ""
    return f"<item><title>{escape(story.title)}</title><link>{url}</link><guid>{url}</guid>{date}</item>"


def _page(story: Story, home: str) -> str:
    outlet, title = escape(story.outlet), escape(story.title)
    date = (
        f'<meta property="article:published_time" content="{story.published.isoformat()}">' if story.published else ""
    )
    sections = "".join(f'<li><a href="{home}/{name.lower()}">{name}</a></li>' for name in ("News", "Opinion", "Sport"))
    paragraphs = "\n".join(f"<p>{escape(line)}</p>" for line in story.text.splitlines() if line.strip())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>{title} | {outlet}</title>
<meta property="og:title" content="{title}">
<meta property="og:site_name" content="{outlet}">
{date}
<link rel="alternate" type="application/rss+xml" href="{home}/feed.xml">
</head>
<body>
<header class="masthead"><a href="{home}/">{outlet}</a><nav><ul>{sections}</ul></nav></header>
<main><article>
<h1>{title}</h1>
<div class="article-body">
{paragraphs}
</div>
</article></main>
<footer><p>© {outlet}. All rights reserved.</p><a href="{home}/contact">Contact us</a></footer>
</body>
</html>
"""


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.documents: dict[str, tuple[str, str]] = {}  # path: media type and text


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # Otherwise each body waits some 40 ms behind its headers.

    def handle(self) -> None:
        with suppress(ConnectionError):  # A client that is stopped halfway is no cause for a traceback.
            super().handle()

    def do_GET(self) -> None:
        if self.path not in self.server.documents:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        media_type, text = self.server.documents[self.path]
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests off the terminal."""

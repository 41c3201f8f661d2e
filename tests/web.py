"""Loopback news sites that can misbehave, and invented stories for them."""

import random
import socket
import threading
import time
from collections import namedtuple
from contextlib import ExitStack
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

Request = namedtuple("Request", "path headers time")


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterator of bytes that is sent as it comes
    status: int = 200
    headers: dict = field(default_factory=dict)


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


class Site(ThreadingHTTPServer):
    """Each route is a text, a `Reply`, or a function from the request to either. Queries may be left out."""

    request_queue_size = 128

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.base = f"http{'s' * bool(tls)}://{host}:{self.server_port}"
        self.feed = f"{self.base}/feed.xml"
        self.routes, self.requests = {}, []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on purpose."""

    def hang(self, _request):
        self.closing.wait()
        return Reply(status=503)

    def asked(self, path):
        return [request for request in self.requests if request.path.partition("?")[0] == path]

    def publish(self, *stories, feed="/feed.xml", title="Courier"):
        """Lists exactly these stories, and serves their pages."""
        self.routes |= {story.path.partition("?")[0]: story.page() for story in stories}
        self.routes[feed] = rss([story.item() for story in stories], title)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        request, routes = Request(self.path, self.headers, time.monotonic()), self.server.routes
        self.server.requests.append(request)
        reply = routes.get(self.path, routes.get(self.path.partition("?")[0], Reply(status=404)))
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.writelines([body] if isinstance(body, bytes) else body)

    def log_message(self, *_):
        """Keeps requests out of the output."""


@pytest.fixture
def sites():
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(Site(*args, **kwargs))


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture
def names(monkeypatch):
    """A resolver that knows only the names put in this dict, which must lead to the test's own sites."""
    known, resolve = {}, socket.getaddrinfo

    def stub(host, *args, **kwargs):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(known[host].server_address[0], *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", stub)
    return known


_PEOPLE = "mayor clerk auditor minister treasurer engineer farmer teacher nurse builder judge harbourmaster"
_DEEDS = "inspected approved delayed questioned measured funded reopened described reviewed surveyed closed repaired"
_THINGS = "bridge school tramway reservoir library market harbour clinic bypass theatre orchard depot"
_PLACES = "Elmbury Dunwick Selhaven Marlcombe Fenstead Ruskwick Ormholt Pellwick Quenbury Isterford"


def prose(seed, sentences=12):
    """English sentences that other seeds don't share."""
    chance = random.Random(seed)

    def sentence():
        person, deed, thing, place = (chance.choice(words.split()) for words in (_PEOPLE, _DEEDS, _THINGS, _PLACES))
        cost, year = chance.randrange(10, 999), chance.randrange(1950, 2020)
        return f"The {person} of {place} {deed} the {year} {thing}, and said that {cost} residents had asked about it."

    return [sentence() for _ in range(sentences)]


@dataclass(frozen=True)
class Story:
    path: str
    title: str
    paragraphs: list
    guid: str = ""
    date: str = ""
    link: str = ""  # where the feed points, if not at `path`
    canonical: str = ""
    head: str = ""
    in_item: str = ""

    @property
    def body(self):
        return "\n\n".join(self.paragraphs)

    @property
    def html(self):
        return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.paragraphs)

    def page(self):
        canonical = f'<link rel="canonical" href="{self.canonical}">' if self.canonical else ""
        return (
            f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{escape(self.title)}</title>'
            f"{canonical}{self.head}</head><body><article><h1>{escape(self.title)}</h1>{self.html}</article></body></html>"
        )

    def item(self):
        guid = f'<guid isPermaLink="false">{self.guid}</guid>' if self.guid else ""
        date = f"<pubDate>{self.date}</pubDate>" if self.date else ""
        link = escape(self.link or self.path)
        return f"<item><title>{escape(self.title)}</title><link>{link}</link>{guid}{date}{self.in_item}</item>"


def story(number, **changes):
    usual = {
        "path": f"/news/story-{number}",
        "title": f"Council takes decision number {number}",
        "paragraphs": prose(number),
        "date": f"2025-06-10T{number // 60 % 24:02}:{number % 60:02}:00Z",
    }
    return Story(**usual | changes)


def rss(items, title="Courier"):
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{"".join(items)}</channel></rss>'

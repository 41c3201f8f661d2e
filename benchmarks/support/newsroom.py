"""Invented outlets on loopback that publish as many articles as a fault run or a soak run wants."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

OUTLETS = 8
RANTS_ONE_IN = 25
_WHO = ("council", "board", "committee", "ministry", "agency", "court", "union", "school", "hospital", "port")
_DID = ("approved", "discussed", "published", "reviewed", "postponed", "received", "amended", "announced")
_WHAT = ("budget", "timetable", "survey", "contract", "report", "tender", "permit", "plan", "estimate", "map")
_FOR = ("bridge", "library", "market", "station", "harbour", "museum", "clinic", "bypass", "park", "ferry")
_VILLAINS = ("liars", "traitors", "crooks", "thugs", "cowards", "tyrants", "parasites", "lunatics")


class Newsroom:
    """Its feeds list the newest `listed` of the articles that are `out` so far."""

    def __init__(self, listed: int) -> None:
        self.out = 0
        self.urls: list[str] = []
        self.webhook = ""
        self.alerts: list[bytes] = []
        self._listed = listed
        self._first = datetime.now(UTC).replace(microsecond=0) - timedelta(days=1)

    def feed(self, outlet: int) -> str:
        items = (
            f"<item><title>{_story(number)[0]}</title><link>/story/{number}</link>"
            f"<pubDate>{format_datetime(self._first + timedelta(seconds=number))}</pubDate></item>"
            for number in range(outlet, self.out, OUTLETS)[-self._listed :]
        )
        return f'<rss version="2.0"><channel><title>Outlet {outlet}</title>{"".join(items)}</channel></rss>'


@contextmanager
def newsroom(listed: int) -> Iterator[Newsroom]:
    """Each outlet has a port of its own. The first also takes alerts."""
    room = Newsroom(listed)
    with ExitStack() as servers:
        for outlet in range(OUTLETS):
            server = servers.enter_context(_Server(("127.0.0.1", 0), partial(_Requests, room, outlet)))
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            servers.callback(server.shutdown)
            room.urls.append(f"http://127.0.0.1:{server.server_port}/feed.xml")
            room.webhook = room.webhook or f"json://127.0.0.1:{server.server_port}/alerts"
        yield room


def _story(number: int) -> list[str]:
    """The headline, then the sentences."""
    random = Random(number)

    def plain() -> str:
        who, did, what, purpose = map(random.choice, (_WHO, _DID, _WHAT, _FOR))
        return f"The {who} of ward {random.randrange(10**4)} {did} {what} {random.randrange(10**4)} for the {purpose}"

    if number % RANTS_ONE_IN:
        return [plain(), *(f"{plain()} after {random.randrange(2, 999)} days of talks." for _ in range(5))]
    rant = "These vile, corrupt {} of ward {} are destroying our great nation with their disgusting lies."
    return [plain(), *(rant.format(villains, random.randrange(10**4)) for villains in _VILLAINS)]


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_: object) -> None:
        """Its clients are killed in the middle of requests."""


class _Requests(BaseHTTPRequestHandler):
    def __init__(self, room: Newsroom, outlet: int, *connection: object) -> None:
        self._room, self._outlet = room, outlet
        super().__init__(*connection)  # type: ignore[arg-type]

    def do_GET(self) -> None:
        if self.path == "/feed.xml":
            self._answer(self._room.feed(self._outlet), "application/rss+xml")
        elif self.path.startswith("/story/"):
            title, *sentences = _story(int(self.path.removeprefix("/story/")))
            body = "".join(f"<p>{sentence}</p>" for sentence in sentences)
            self._answer(f"<html><title>{title}</title><article><h1>{title}</h1>{body}</article></html>", "text/html")
        else:
            self.send_error(404)

    def do_POST(self) -> None:
        size = int(self.headers["Content-Length"])
        if len(message := self.rfile.read(size)) == size:
            self._room.alerts.append(message)
        self._answer("ok", "text/plain")

    def _answer(self, text: str, kind: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        """Keeps requests out of the output."""

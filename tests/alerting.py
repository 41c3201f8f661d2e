"""Loopback targets that can go down, and blatant and plain articles to alert on."""

import json
import threading
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from consumers.alerting import article_rule
from storage import articles, scores
from storage.alerting import alerts
from storage.alerting.alerts import Alert
from tests.services import free_ports
from tests.stored import MODEL, article, verdicts

SECRET = "s3cret-t0ken"
_VILLAINS = ("liars", "traitors", "crooks", "thugs", "cowards", "tyrants", "parasites", "lunatics")


def rant(seed):
    return [
        f"These vile, corrupt {villains} of ward {seed} are destroying our great nation with their disgusting lies!"
        for villains in _VILLAINS
    ]


class Inbox:
    """It refuses connections until it is `up`. After `stall_at` messages it takes one more and doesn't answer."""

    def __init__(self):
        (self.port,) = free_ports(1)
        self.received, self.stall_at = [], None
        self.stalled, self.resume = threading.Event(), threading.Event()
        self._running = ExitStack()

    def keep(self, message):
        self.received.append(message)
        if len(self.received) - 1 == self.stall_at:
            self.stalled.set()
            self.resume.wait()

    def close(self):
        self.resume.set()
        self._running.close()


class Webhook(Inbox):
    def __init__(self):
        super().__init__()
        self.base = f"127.0.0.1:{self.port}"
        self.url = f"json://user:{SECRET}@{self.base}/hook/{SECRET}"
        self.status = lambda _message: 200

    def up(self):
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if (status := hook.status(message)) == 200:
                    hook.keep(message)
                self.answer(status)

            def do_GET(self):
                self.answer(200)

            def answer(self, status):
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(b"ok")

            def log_message(self, *_):
                """Keeps requests out of the output."""

        server = self._running.enter_context(ThreadingHTTPServer(("127.0.0.1", self.port), Handler))
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self._running.callback(server.shutdown)
        return self

    def texts(self):
        return [f"{message['title']}\n{message['message']}" for message in self.received]


class Mailbox(Inbox):
    def __init__(self):
        super().__init__()
        self.url = f"mailto://127.0.0.1:{self.port}?from=meter@desk.example&to=editor@desk.example&mode=insecure"

    def up(self):
        server = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        server.start()
        self._running.callback(server.stop)
        return self

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.keep(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def texts(self):
        return [f"{mail['Subject']}\n{mail.get_body().get_content()}" for mail in self.received]


@pytest.fixture
def hooks():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Webhook()))


@pytest.fixture
def hook(hooks):
    return hooks().up()


@pytest.fixture
def mailbox():
    with closing(Mailbox()) as box:
        yield box


@pytest.fixture
def rules_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "spinmeter.toml"


def alert(number, **changes):
    usual = {
        "id": f"{number:016x}",
        "rule": "default",
        "kind": "article",
        "raised": datetime.now(UTC),
        "outlet": "Klaxon",
        "headline": f"Outrage {number}",
        "detail": "Half is flagged.",
        "rate": 0.5,
        "low": 0.3,
        "url": f"https://klaxon.example/{number}",
        "sentences": [{"text": "They are crooks.", "techniques": ["Name_Calling,Labeling"]}],
    }
    return Alert(**usual | changes)


def raise_all(database, raised):
    with database.write() as connection:
        for one in raised:
            alerts.save(connection, one)


def history(database):
    with database.read() as connection:
        return alerts.history(connection, None)


@contextmanager
def scoring(database, rules=()):
    """Gives a function that stores an article with these flags, and raises its alerts as the scorer does."""

    def keep(number, flags, quotes=(), **changes):
        one = article(number, **changes)
        if articles.save(connection, one) and scores.save(connection, one, verdicts(flags, quotes)):
            article_rule.raise_alerts(connection, rules, one.id)

    with database.write(alone=True) as connection:
        scores.put_in_force(connection, scores.Model(MODEL, "fast"))
        yield keep

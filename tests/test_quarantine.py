"""What goes to the quarantine, what never does, and the way back."""

from functools import partial
from threading import Event

import pytest

from consumers import loop, suspects
from storage.database import Database
from storage.errors import BadInput, Unavailable
from storage.stream import messages, quarantine
from storage.stream.embedded import EmbeddedStream
from storage.stream.protocol import ARTICLES, Message
from tests.poison import Death, Fragile, OnABrokenMachine
from tests.stored import article
from tests.test_scorer import UntilEmpty, counted

pytestmark = pytest.mark.usefixtures("cli")


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("SPINMETER_DATABASE_URL", url := f"sqlite:///{tmp_path / 'spinmeter.db'}")
    monkeypatch.setattr(suspects, "TRIES", 2)
    return url


def consumer_of(url, *titles):
    handler = Fragile(url, in_child=False)
    stream = EmbeddedStream(handler.database)
    stream.publish(ARTICLES, [messages.encode(article(n, title=title)) for n, title in enumerate(titles)])
    return loop.Consumer(stream, handler, partial(Fragile, url)), handler, stream


def reasons(handler):
    with handler.database.read() as connection:
        return [held.reason for held in quarantine.every(connection)]


def test_a_message_that_kills_the_process_is_set_aside_and_its_batch_is_scored(url):
    consumer, handler, stream = consumer_of(url, "One", "Crash", "Two")
    for _ in range(loop.TRUSTED_ATTEMPTS):
        with pytest.raises(Death):
            consumer.run(Event())
    assert reasons(handler) == []
    consumer.run(UntilEmpty(stream))
    assert reasons(handler) == ["alone, 2 times, it killed or hung the process that handled it"]
    assert counted(handler.database)[0][1] == 2


def test_a_message_that_raises_is_set_aside_without_ending_the_process(url):
    consumer, handler, stream = consumer_of(url, "Raise", "One")
    consumer.run(UntilEmpty(stream))
    assert reasons(handler) == ["alone, 2 times, it raised ZeroDivisionError: bad luck"]
    assert counted(handler.database)[0][1] == 1


@pytest.mark.parametrize("fault", [Death, Unavailable("gone")], ids=["kills", "outages"])
def test_no_number_of_kills_or_outages_puts_a_message_there(url, monkeypatch, fault):
    def fail(*_):
        raise fault

    consumer, handler, stream = consumer_of(url, "One")
    with monkeypatch.context() as patch:
        patch.setattr(handler, "handle", fail)
        patch.setattr(suspects, "_start", fail)
        for _ in range(20):
            with pytest.raises((Death, Unavailable)):
                consumer.run(Event())
    consumer.run(UntilEmpty(stream))
    assert (reasons(handler), counted(handler.database)[0][1]) == ([], 1)


def test_a_process_that_fails_where_a_fresh_one_succeeds_ends(url, monkeypatch):
    consumer, handler, stream = consumer_of(url, "One", "Two")
    monkeypatch.setattr(Fragile, "batch", 1)
    monkeypatch.setattr(handler, "handle", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        consumer.run(UntilEmpty(stream))
    assert reasons(handler) == []


def test_where_no_text_can_be_scored_no_message_is_blamed(url):
    _, handler, stream = consumer_of(url, "Raise")
    with pytest.raises(AttributeError):
        loop.Consumer(stream, handler, partial(OnABrokenMachine, url)).run(Event())
    assert reasons(handler) == []


def test_list_show_and_retry(url, cli):
    database, good, bad = Database(url), messages.encode(article(1)), Message("k", b"\xff{")
    with database.write() as connection:
        for message in (good, bad):
            quarantine.keep(connection, ARTICLES, message, "an older program couldn't read it")
    listed = cli.json("quarantine", "list")
    assert cli("quarantine", "show", listed[1]["id"]).stdout_bytes == bad.value
    assert listed[0]["id"] in cli("quarantine", "list").stdout
    with pytest.raises(BadInput, match="no message 0"):
        cli("quarantine", "retry", "0")
    cli("quarantine", "retry", "--all")
    assert cli.json("quarantine", "list") == []
    cli("run", "--once", "--role", "score")
    assert len(cli.articles()) == 1
    assert [(held["id"], held["reason"][:8]) for held in cli.json("quarantine", "list")] == [
        (listed[1]["id"], "not JSON")
    ]

"""What storage promises, on SQLite and PostgreSQL alike."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import permutations

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from storage import articles, feeds, tables
from storage.database import Database
from storage.errors import BadInput, SpinmeterError
from storage.fetching import entries
from storage.records import Entry, Subscription
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.stream import messages
from tests.stored import THEN, article, store, verdicts
from tests.web import prose

HOUR = timedelta(hours=1)


def exported(database, **options):
    with database.read() as connection:
        return list(exporting.stored(connection, Filters(), **options))


def row_counts(database):
    with database.read() as connection:
        return {t.name: connection.scalar(select(func.count()).select_from(t)) for t in tables.metadata.sorted_tables}


def test_the_migrations_make_the_declared_tables(database):
    but_for_search_index = {"include_name": lambda name, *_: not str(name).startswith("article_search")}
    with database.read() as connection:
        context = MigrationContext.configure(connection, opts=but_for_search_index)
        assert compare_metadata(context, tables.metadata) == []


def test_processes_that_start_together_share_one_new_database(database_url):
    script = "import sys; from storage.database import Database; print(flush=True); input(); Database(sys.argv[1])"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    starters = [subprocess.Popen([sys.executable, "-c", script, database_url], text=True, **pipes) for _ in range(4)]
    for starter in starters:
        starter.stdout.readline()
    with ThreadPoolExecutor(len(starters)) as threads:
        assert list(threads.map(lambda starter: starter.communicate("\n")[1], starters)) == [""] * len(starters)


def test_a_newer_database_is_refused(database, database_url):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SpinmeterError, match="upgrade spinmeter"):
        Database(database_url)


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(KeyboardInterrupt), database.write() as connection:
        articles.save(connection, article(1))
        raise KeyboardInterrupt
    assert row_counts(database)["articles"] == 0


def test_writing_again_changes_nothing_even_at_the_same_time(database):
    store(database, article(1))
    before = exported(database), row_counts(database)
    store(database, article(1))
    assert (exported(database), row_counts(database)) == before
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: store(database, article(2)), range(8)))
    assert [row_counts(database)[name] for name in ("articles", "scores", "sentences", "spans")] == [2, 2, 4, 2]


def test_the_latest_revision_wins_in_any_order_and_earlier_titles_are_kept(database):
    for number, order in enumerate(permutations(range(3))):
        for age in order:
            revision = article(number, title=f"Title {age}", body=f"Text {age}.", revised=THEN + age * HOUR)
            store(database, revision, verdicts([1] * (age + 1)))
    assert [(r["text"], sorted(r["earlier_titles"]), len(r["sentences"])) for r in exported(database)] == [
        ("Title 2\n\nText 2.", ["Title 0", "Title 1"], 3)
    ] * 6
    assert row_counts(database)["sentences"] == 18


def test_a_restored_title_is_not_also_an_earlier_one(database):
    for age, title in enumerate("ABA"):
        store(database, article(1, title=title, revised=THEN + age * HOUR))
    assert [(record["title"], record["earlier_titles"]) for record in exported(database)] == [("A", ["B"])]


def test_a_story_replaces_a_reason_and_never_the_reverse(database):
    unread = article(1, body="", revised=THEN + HOUR)
    with database.write(alone=True) as connection:
        articles.save(connection, unread, "paywall stub")
    assert [record["reason"] for record in exported(database, scored=False)] == ["paywall stub"]
    store(database, article(1))
    with database.write(alone=True) as connection:
        assert not articles.save(connection, unread, "paywall stub")
    assert [record["text"] for record in exported(database)] == [article(1).text]


def test_dates_come_back_in_utc_and_never_from_the_future(database):
    now = datetime.now(UTC)
    dates = (THEN.astimezone(timezone(-7 * HOUR)), now + HOUR / 60, now + HOUR)
    for number, date in enumerate(dates):
        store(database, article(number, published=date, published_source="feed"))
    past, skewed, future = (record["published"] for record in exported(database))
    assert (past, future) == ("2025-06-10T12:00:00+00:00", None)
    assert now <= datetime.fromisoformat(skewed) <= datetime.now(UTC)


def test_nul_and_long_values_in_a_message_are_stored(database):
    long = "".join(f"{number:x}" for number in range(5000))
    odd = dict.fromkeys(("title", "body", "section", "feed"), f"{long}\0😀")
    sent = article(1, url=f"https://courier.example/{long}\0", outlet="Cou\0rier", authors=("A\0da",), **odd)
    store(database, messages.decode(messages.encode(sent)))
    (record,) = exported(database)
    assert (record["outlet"], record["authors"], record["text"]) == ("Courier", ["Ada"], f"{long}😀\n\n{long}😀")


@pytest.mark.parametrize("changes", [{"url": "https://courier.example/" + "é" * 1000}, {"outlet": "x" * 201}])
def test_a_feed_too_long_to_index_is_refused(database, changes):
    with database.write() as connection, pytest.raises(BadInput, match="at most"):
        feeds.add(connection, replace(Subscription("https://courier.example/"), **changes))


def test_copies_are_one_story_until_one_is_rewritten(database):
    wire = prose("wire", 30)
    copies = {"Wire": wire, "Trimmed": wire[:24], "Extended": [*prose("own", 3), *wire], "Other": prose("other", 30)}
    for outlet, paragraphs in copies.items():
        store(database, article(outlet, outlet=outlet, body=" ".join(paragraphs)))
    assert {r["outlet"] for r in exported(database) if r["syndicated"]} == {"Wire", "Trimmed", "Extended"}
    assert len({record["story"] for record in exported(database)}) == 2
    store(database, article("Wire", outlet="Wire", body=" ".join(prose("new", 30)), revised=THEN + HOUR))
    assert {r["outlet"] for r in exported(database) if r["syndicated"]} == {"Trimmed", "Extended"}


def test_a_trimmed_copy_is_linked_and_a_shared_quotation_is_not(database):
    wire, quotation = prose("wire", 40), f"“{' '.join(prose('statement', 20))}”"
    texts = {"Wire": wire, "Cut": wire[:12], "One": [*prose(1, 3), quotation], "Two": [*prose(2, 9), quotation]}
    for outlet, paragraphs in texts.items():
        store(database, article(outlet, outlet=outlet, body="\n\n".join(paragraphs)))
    assert {r["outlet"] for r in exported(database) if r["syndicated"]} == {"Wire", "Cut"}


@pytest.fixture
def feed(database):
    with database.write() as connection:
        feeds.add(connection, Subscription("https://courier.example/feed", "Courier"))
        return feeds.every(connection)[0]


def test_an_entry_stays_due_until_its_latest_form_is_finished(database, feed):
    entry = Entry("https://courier.example/1", title="First", published=THEN, authors=("Ada",))
    with database.write() as connection:
        assert [entries.offer(connection, feed.id, [entry, entry], THEN) for _ in range(2)] == [1, 0]
        (queue,) = entries.queues_due(connection, THEN)
        (key,) = entries.keys_due(connection, queue, THEN)
        first = entries.waiting(connection, feed.id, key)
        assert first.entry == entry
        entries.offer(connection, feed.id, [replace(entry, title="Edited")], THEN)
        entries.finish(connection, first)
        edited = entries.waiting(connection, feed.id, key)
        assert edited.entry.title == "Edited"
        entries.postpone(connection, edited, THEN + HOUR)
        assert [entries.queues_due(connection, moment) for moment in (THEN, THEN + HOUR)] == [set(), {queue}]
        entries.finish(connection, edited)
        assert entries.waiting(connection, feed.id, key) is None


def test_old_poll_history_is_dropped(database, feed):
    starts = [THEN, THEN + feeds.HISTORY, THEN + feeds.HISTORY + HOUR]
    with database.write() as connection:
        for started in starts:
            feeds.record(connection, feed, feeds.Poll(started, 0.1, 0, 0, None))
        assert sorted(connection.scalars(select(tables.fetching.polls.c.started))) == starts[1:]


def test_a_server_without_an_encoding_takes_any_text(postgres_server):
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute("CREATE DATABASE without_encoding ENCODING 'SQL_ASCII' TEMPLATE template0")
    with closing(Database(f"{postgres_server}/without_encoding")) as database:
        store(database, article(1, title="“É”"), verdicts([1, 1]))
        assert [sentence["text"] for sentence in exported(database)[0]["sentences"]] == ["“", "É"]

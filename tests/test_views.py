"""The SQL views, and the queries in their manual, against a recount of the export."""

import re
import time
from collections import Counter, defaultdict
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import inspect, make_url

from storage.database import Database
from tests import corpus
from tests.corpus import NEW_YORK, local_day, recount

MANUAL = (Path(__file__).parents[1] / "docs" / "sql.md").read_text("utf-8")
COLUMNS = {view: re.findall(r"`(\w+)`", row) for view, row in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", MANUAL, re.M)}


def blocks(text):
    return re.findall(r"```sql\n(.*?)```", text, re.S)


def comparable(rows):
    def cell(value):
        if isinstance(value, float | Decimal):
            return round(float(value), 9)
        return str(value) if isinstance(value, date) else value

    return Counter(tuple(map(cell, row)) for row in rows)


@pytest.fixture
def records(cli, database, on_each_database):
    corpus.fill(database)
    return cli.articles() + cli.articles("--unscored")


@pytest.fixture
def ask(database):
    def ask(query):
        with database.read() as connection:
            return comparable(connection.exec_driver_sql(query))

    return ask


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", NEW_YORK)
        time.tzset()
        yield
    time.tzset()


def test_the_views_hold_what_export_prints(records, ask, in_new_york):
    sentences = [(a, s) for a in records for s in a["sentences"]]
    plain = ("outlet", "url", "title", "feed", "section", "opinion", "story", "syndicated", "model", "reason", "text")
    assert ask(f"SELECT article_id, day, outlet_group, {', '.join(plain)} FROM report_articles") == comparable(
        (a["id"], local_day(a), a["group"], *(a[name] for name in plain)) for a in records
    )
    plain = ("position", "flagged", "quoted", "text", "probability")
    assert ask(
        f"SELECT article_id, day, model, start_offset, end_offset, {', '.join(plain)} FROM report_sentences"
    ) == comparable((a["id"], local_day(a), a["model"], s["start"], s["end"], *map(s.get, plain)) for a, s in sentences)
    assert ask("SELECT article_id, position, technique, quoted, text FROM report_spans") == comparable(
        (a["id"], s["position"], span["technique"], s["quoted"], a["text"][span["start"] : span["end"]])
        for a, s in sentences
        for span in s["spans"]
    )
    assert ask(
        "SELECT outlet, day, outlet_group, articles, unscored, sentences, flagged, rate, "
        "1.0 * own_flagged / nullif(own_sentences, 0) FROM report_outlet_days"
    ) == comparable((*key, *counts) for key, counts in recount(records, "day").items() if key[1])


def answers(records):
    """What each of the manual's queries should give."""
    sentences = [(a, s) for a in records for s in a["sentences"]]
    courier = [(a, s) for a, s in sentences if a["outlet"] == "Courier"]
    own_news = [a for a in records if not a["opinion"] and not a["syndicated"]]
    subject = [a for a in records if "tariff" in a["title"]]
    months = recount([a for a in records if a["outlet"] == "Courier" and a["published"]], "month")
    flags, phrases = defaultdict(list), defaultdict(set)
    for a, s in sentences:
        flags[a["outlet"], s["text"] == a["title"]].append(s["flagged"])
        for span in s["spans"]:
            phrases[a["text"][span["start"] : span["end"]].lower()].add(a["id"])
    since = datetime(2025, 3, 9, tzinfo=UTC).isoformat()
    return [
        [(outlet, row[1], row[5]) for (outlet, _), row in recount(records).items()],
        [(month[:7], row[5]) for (_, month), row in months.items()],
        [(outlet, row[6]) for (outlet, _), row in recount(own_news).items()],
        [(*key, sum(part) / len(part)) for key, part in flags.items()],
        Counter(name for _, s in courier for name in {span["technique"] for span in s["spans"]}).items(),
        sorted(((phrase, len(ids)) for phrase, ids in phrases.items()), key=lambda row: (-row[1], row[0]))[:20],
        [
            (a["url"], s["position"], s["text"])
            for a, s in courier
            if s["flagged"] and not s["quoted"] and (a["published"] or "") >= since
        ],
        [(outlet, row[1], row[5]) for (outlet, _), row in recount(subject).items()],
        [(*key, row[3], row[4]) for key, row in recount(records, "day", NEW_YORK).items() if row[1]],
        [(*key, count) for key, count in Counter((a["outlet"], a["reason"]) for a in records if a["reason"]).items()],
    ]


def test_the_manuals_queries_give_the_right_answers(records, ask, database_url, in_new_york):
    other = "-- PostgreSQL" if database_url.startswith("sqlite") else "-- SQLite"
    queries = [query for query in blocks(MANUAL.partition("## Ten queries")[2]) if not query.startswith(other)]
    for query, answer in zip(queries, answers(records), strict=True):
        assert answer, query
        assert ask(query) == comparable(answer), query


def test_the_views_have_the_manuals_columns_with_comments(database):
    with database.read() as connection:
        schema = inspect(connection)
        columns = {view: schema.get_columns(view) for view in schema.get_view_names()}
    assert {view: [column["name"] for column in found] for view, found in columns.items()} == COLUMNS
    assert connection.dialect.name == "sqlite" or all(c["comment"] for found in columns.values() for c in found)


def test_the_manuals_role_reads_the_views_and_nothing_else(postgres_url):
    Database(postgres_url).close()
    with psycopg.connect(postgres_url) as owner:
        owner.execute(blocks(MANUAL)[0])
    with psycopg.connect(str(make_url(postgres_url).set(username="analyst")), autocommit=True) as analyst:
        assert [analyst.execute(f"SELECT * FROM {view}").fetchall() for view in COLUMNS] == [[]] * len(COLUMNS)
        for statement in ("SELECT * FROM feeds", "DELETE FROM report_search", "DROP VIEW report_spans"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                analyst.execute(statement)

"""What was stored in the first format opens whole, and survives a backup, a restore and a move.

The files in `first_format` stand for users' data. Never make them again.
"""

import gzip
import json
import os
import socket
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psutil
import psycopg
import pytest
from sqlalchemy import select

from storage import processes, tables
from storage.database import Database
from storage.errors import BadInput, SpinmeterError
from storage.stream import messages
from storage.stream.protocol import Message
from storage.tables.results import spans
from tests.stored import article, store

FIRST = Path(__file__).parent / "first_format"


def unpacked(name):
    return gzip.decompress((FIRST / name).read_bytes())


def holds(now, then):
    """Later versions may add fields."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


def assert_whole(cli):
    for command, answer in json.loads(unpacked("answers.json.gz")).items():
        assert answer, command
        assert holds(cli.json(*command.split()), answer), command
    assert cli.json("status")["lag"] == {"articles": 1}


@pytest.fixture
def home():
    (path := Path(os.environ["SPINMETER_HOME"], "spinmeter.db")).write_bytes(unpacked("sqlite.db.gz"))
    return path


@pytest.fixture
def first_postgres(postgres_url, monkeypatch):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(unpacked("postgres.sql.gz"))
    monkeypatch.setenv("SPINMETER_DATABASE_URL", postgres_url)


@pytest.mark.parametrize("source", ["home", "first_postgres"])
def test_the_first_format_opens_and_a_backup_of_it_restores(cli, source, request, tmp_path, monkeypatch):
    request.getfixturevalue(source)
    assert_whole(cli)
    marked = [words for row in cli.json("export", "sentences") for words in row["marked"]]
    assert marked
    assert sorted(words for (words,) in cli.sql(select(spans.c.words))) == sorted(marked)
    cli("backup", backup := tmp_path / "backup.db")
    assert backup.stat().st_mode & 0o077 == 0
    with pytest.raises(BadInput, match="exists"):
        cli("backup", backup)
    with pytest.raises(BadInput, match="not empty"):
        cli("restore", backup)
    monkeypatch.setenv("SPINMETER_DATABASE_URL", f"sqlite:///{tmp_path / 'new.db'}")
    before = backup.read_bytes()
    cli("restore", backup)
    assert_whole(cli)
    assert backup.read_bytes() == before


def test_the_first_messages_are_read():
    read = messages.decode(Message("", (FIRST / "article.json").read_bytes()))
    assert (read.id, read.outlet, read.section, read.authors) == ("article-5", "Courier", "News", ("Desk",))
    assert read.published == datetime(2025, 6, 10, 9, tzinfo=UTC)
    assert messages.decode_scored(Message("", (FIRST / "scored.json").read_bytes())) == "article-1"


def test_a_home_moves_to_postgres_whole_and_goes_on_there(cli, home, postgres_url, monkeypatch):
    cli("move", postgres_url)
    monkeypatch.setenv("SPINMETER_DATABASE_URL", postgres_url)
    assert_whole(cli)
    with closing(Database(f"sqlite:///{home}")) as old, closing(Database(postgres_url)) as new:
        for table in set(tables.metadata.sorted_tables) - {tables.results.article_words, tables.results.sums}:
            with old.read() as before, new.read() as after:
                assert sorted(map(repr, before.execute(select(table)))) == sorted(
                    map(repr, after.execute(select(table)))
                )
        store(new, article(9))  # its counters are past the rows that came


def test_a_home_in_use_is_not_moved(cli, home, postgres_url):
    started = datetime.fromtimestamp(psutil.Process().create_time(), UTC)
    with closing(Database(f"sqlite:///{home}")) as database, database.write() as connection:
        processes.beat(connection, processes.Process("a", socket.gethostname(), os.getpid(), started, ["fetch"]))
    with pytest.raises(BadInput, match="stop it first"):
        cli("move", postgres_url)


def test_what_waited_in_the_embedded_stream_reaches_kafka(cli, tmp_path, kafka_brokers, monkeypatch):
    row = {"url": "http://a.example/1", "outlet": "A", "title": "Rain", "text": "It rained all day."}
    (archive := tmp_path / "a.jsonl").write_text(json.dumps(row))
    cli("import", "--no-wait", archive)
    monkeypatch.setenv("SPINMETER_KAFKA_PREFIX", "handed-over-")
    cli("--kafka-brokers", kafka_brokers, "run", "--once", "--role", "score")
    assert cli.titles() == ["Rain"]


def test_what_is_no_backup_is_refused(cli, tmp_path):
    (text := tmp_path / "notes.txt").write_text("Not a database. " * 20)
    for command in (("restore", text), ("restore", tmp_path / "missing"), ("backup", tmp_path / "of-nothing")):
        with pytest.raises(SpinmeterError, match=r"not a database|no database"):
            cli(*command)


def test_articles_are_deleted_only_on_request(cli, home):
    for vague in ((), ("--outlet", " ", "--yes")):
        with pytest.raises(BadInput, match="say which"):
            cli("delete", *vague)
    assert "2 articles would be deleted" in cli("delete", "--until", "2025-06-10").stderr
    assert_whole(cli)
    cli("delete", "--until", "2025-06-10", "--outlet", "Courier", "--yes")
    assert [(row["outlet"], row["articles"]) for row in cli.json("report")] in (
        [("Courier", 1), ("Wire", 1)],
        [("Wire", 1), ("Courier", 1)],
    )

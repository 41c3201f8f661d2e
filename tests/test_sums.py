"""The kept sums and the search index follow every change, and an upgrade fills them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, insert, inspect, select, update

from storage import articles, feeds, migrations, scores, tables
from storage.database import Database
from storage.records import Subscription
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.reports.rates import rates
from tests import corpus
from tests.stored import THEN, article, store, verdicts

FEED = "https://courier.example/a"
LATER = THEN + timedelta(hours=1)


def checked(database):
    """The ranking, once it and a trend have matched the export, and their intervals those made without the sums."""
    with database.read() as connection:
        records = [*exporting.stored(connection, Filters()), *exporting.stored(connection, Filters(), scored=False)]
        for every, zone in (
            ("day", corpus.NEW_YORK),
            ("month", "Pacific/Kiritimati"),
            ("year", corpus.NEW_YORK),
            (None, "UTC"),
        ):
            report = rates(connection, Filters(zone=zone), every)
            assert corpus.reported(map(asdict, report)) == corpus.recount(records, every, zone)
            assert report == rates(connection, Filters(zone=zone, search="the"), every)  # every article has it
        return report


def found(database, words):
    with database.read() as connection:
        return sorted(record["id"] for record in exporting.stored(connection, Filters(search=words)))


def test_the_sums_follow_every_change(database):
    corpus.fill(database)
    unread = article("unread", published=THEN)
    changes = [
        lambda db: feeds.add(db, Subscription(FEED, "Courier")) and feeds.add(db, Subscription(FEED, "Renamed")),
        lambda db: articles.save(db, article(5, revised=LATER)),  # a new text, which loses its scores
        lambda db: scores.save(db, article(5), verdicts([1, 1, 0], quotes=[0])),
        lambda db: articles.save(db, unread, "paywall stub"),
        lambda db: articles.drop_unread(db, unread.id),
        lambda db: db.execute(delete(tables.results.articles).where(tables.results.articles.c.section == "Sport")),
        lambda db: scores.put_in_force(db, scores.Model("not-in-force", "fast")),
        lambda db: db.execute(delete(tables.results.scores).where(tables.results.scores.c.article_id < "article-3")),
    ]
    before = checked(database)
    for change in changes:
        with database.write(alone=True) as connection:
            change(connection)
        assert before != (before := checked(database))


def test_the_sums_follow_a_corrected_date_and_kind(database):
    dates = (None, THEN, datetime(1969, 12, 31, 23, 30, tzinfo=UTC), datetime(1880, 1, 1, 4, 55, tzinfo=UTC))
    for age, published in enumerate(dates):
        revision = {"published": published, "published_source": "archive", "opinion": age % 2 == 1}
        store(database, article(1, revised=THEN + timedelta(age), **revision))
        with database.read() as connection:
            (row,) = rates(connection, Filters(kind="opinion" if age % 2 else "news"), "day")
        assert row.period == (published and str(published.date()))
        assert [row.articles for row in checked(database)] == [1]


def test_a_trend_of_many_days_is_whole(database):
    with database.write(alone=True) as connection:
        for number in range(600):
            articles.save(connection, article(number, published=THEN - number * timedelta(hours=25)), "paywall stub")
    assert [row.unscored for row in checked(database)] == [600]


def test_the_sums_survive_renames_beside_scoring(database):
    def work(number):
        with database.write() as connection:
            articles.save(connection, article(number, published=THEN))
        with database.write() as connection:
            scores.save(connection, article(number), verdicts([1, 0]))
        with database.write() as connection:
            connection.execute(update(tables.results.articles).values(outlet=f"Outlet {number}"))

    store(database, article("first"))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(24)))
    assert [row.articles for row in checked(database)] == [25]


def test_search_finds_whole_words_in_any_case_and_takes_no_operators(database):
    texts = {
        "a": "The CAFÉ's running costs rose 3.5% at example.com/menu",
        "b": "Run, or not? Straße near Москва",
        "c": f"A well-known cafe\u0301 in 東京 {'x' * 3000} " + " ".join(f"w{n}" for n in range(200_000)),
    }
    for name, text in texts.items():
        with database.write(alone=True) as connection:
            scores.put_in_force(connection, scores.Model("model-a", "fast"))
            articles.save(connection, one := article(name, id=name, title="", body=text))
            scores.save(connection, one, verdicts([0]))
    wanted = {
        "cafe": "ac",
        "Café costs": "a",
        "caf": "",
        "run": "b",
        "run*": "ab",
        "the": "a",
        "example": "a",
        "STRASSE": "b",
        "МОСКВА": "b",
        "東京": "c",
        "well-known": "c",
        "known": "c",
        "x" * 100: "c",
        "3.5": "a",
        "run OR cafe": "",
        "NOT run": "b",
        '"run': "b",
        "!run & (near)": "b",
        "words:run": "",
        "run\0'\\": "b",
    }
    assert {words: "".join(found(database, words)) for words in wanted} == wanted
    store(database, article("a", id="a", title="Tea", revised=LATER))
    assert (found(database, "cafe"), found(database, "tea")) == (["c"], ["a"])
    with database.write() as connection:
        connection.execute(delete(tables.results.articles).where(tables.results.articles.c.id == "c"))
    store(database, article("d"))
    assert found(database, "cafe") == []


def test_an_upgrade_carries_stored_articles_over(database_url, tmp_path, monkeypatch):
    from alembic import command

    with closing(Database(f"sqlite:///{tmp_path / 'today.db'}")) as today, monkeypatch.context() as first_release:
        corpus.fill(today)
        upgrade = command.upgrade
        first_release.setattr(command, "upgrade", lambda config, _: upgrade(config, "0001"))
        with closing(Database(database_url)) as database, today.read() as source, database.write() as connection:
            assert not migrations.is_current(connection)
            before = list(exporting.stored(source, Filters()))
            for table in tables.metadata.sorted_tables:
                if inspect(connection).has_table(table.name):
                    columns = [table.c[column["name"]] for column in inspect(connection).get_columns(table.name)]
                    if old := source.execute(select(*columns)).mappings().all():
                        connection.execute(insert(table), old)
    with closing(Database(database_url)) as database:
        assert sum(row.articles for row in checked(database)) == len(before)
        assert found(database, "cafe") == sorted(record["id"] for record in before if "Café" in record["title"]) != []

"""Times reports and measures the memory of `export` on a throwaway PostgreSQL, at two sizes.

python -m benchmarks.reports [--articles 100000 1000000]

The articles are made with SQL, through the same triggers as the scorer's. The larger database is made twice: with
more articles a day over the same year, and with as many a day over more years.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from datetime import date
from pathlib import Path
from statistics import median

import psycopg
from sqlalchemy import Connection

from storage.database import Database
from storage.reports.filters import Filters
from storage.reports.rates import rates
from tests.services import postgres_database, postgres_server

OUTLETS = 50
ROUNDS = 9
YEAR = Filters(since=date(2025, 1, 1), until=date(2025, 12, 31))
QUARTER = YEAR.but(since=date(2025, 10, 1))

REPORTS: dict[str, Callable[[Connection], object]] = {
    "ranking, all time": lambda db: rates(db, Filters()),
    "overview: that and a quarter by week": lambda db: (rates(db, Filters()), rates(db, QUARTER, "week")),
    "all outlets, a year by week": lambda db: rates(db, YEAR, "week"),
    "the same in America/New_York": lambda db: rates(db, YEAR.but(zone="America/New_York"), "week"),
    "the same in Asia/Kolkata": lambda db: rates(db, YEAR.but(zone="Asia/Kolkata"), "week"),
    "one outlet, a year by day": lambda db: rates(db, YEAR.but(outlet=["Outlet 7"]), "day"),
    "all outlets, all time by month": lambda db: rates(db, Filters(), "month"),
    "ranking in own voice (no kept sums)": lambda db: rates(db, Filters(own_voice=True)),
}

ARTICLES = """
    SELECT setseed(0);
    INSERT INTO model_in_force VALUES (1, 'invented', 'fast');
    INSERT INTO articles (id, url, outlet, published, revised, authors, opinion, title, earlier_titles, body)
    SELECT lpad(n::text, 9, '0'), 'https://news.example/' || n, 'Outlet ' || floor(random() * {outlets}),
        timestamptz '2026-01-01Z' - interval '365 days' * {years} * (1 - (n - 0.5) / {count}), now(), '[]',
        random() < 0.15, 'A headline', '[]', repeat('The council voted on a new budget today. ', 4)
    FROM generate_series(1, {count}) AS n;
    INSERT INTO scores (article_id, model, sentences, flagged, own_sentences, own_flagged)
    SELECT id, 'invented', 5, flagged, 5, flagged
    FROM (SELECT id, (random() < 0.4)::int AS flagged FROM articles) AS drawn;
"""
SENTENCES = """
    INSERT INTO sentences
    SELECT id, n, greatest(0, 41 * n - 29), CASE n WHEN 0 THEN 10 ELSE 41 * n + 11 END, 0.5, n < flagged, false
    FROM scores, generate_series(0, 4) AS n ORDER BY id, n;
    INSERT INTO spans SELECT id, 0, 2, 10, 'Doubt', 0.5 FROM scores WHERE flagged > 0;
"""


def fill(url: str, count: int, years: float, *, sentences: bool) -> Database:
    database = Database(url)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(ARTICLES.format(outlets=OUTLETS, count=count, years=years).encode())
        if sentences:
            connection.execute(SENTENCES)
        connection.execute("VACUUM ANALYZE")
    return database


def milliseconds(report: Callable[[Connection], object], databases: list[Database]) -> list[float]:
    """Medians. The databases take turns, so that a busy moment falls on all of them."""

    def once(database: Database) -> float:
        started = time.perf_counter()
        with database.read() as connection:
            report(connection)
        return 1000 * (time.perf_counter() - started)

    rounds = [[once(database) for database in databases] for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def export_megabytes(url: str, arguments: str) -> float:
    """The command's peak resident memory."""
    command = [str(Path(sys.executable).with_name("spinmeter")), "--database-url", url, "export", *arguments.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"export {arguments} failed")
    return usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, nargs=2, default=[100_000, 1_000_000])
    few, many = parser.parse_args().articles
    with postgres_server() as server, ExitStack() as stack:
        urls = [stack.enter_context(postgres_database(server)) for _ in range(3)]
        shapes = ((few, 1, True), (many, 1, True), (many, many / few, False))
        databases = [
            stack.enter_context(closing(fill(url, count, years, sentences=exported)))
            for url, (count, years, exported) in zip(urls, shapes, strict=True)
        ]
        print(f"| report | {few:,} | {many:,}, same year | {many:,}, more years |", flush=True)
        for name, report in REPORTS.items():
            base, *others = milliseconds(report, databases)
            cells = " | ".join(f"{other:,.0f} ms ({other / base:.1f}×)" for other in others)
            print(f"| {name} | {base:,.0f} ms | {cells} |", flush=True)
        for arguments in ("articles --format jsonl", "sentences --format parquet"):
            cells = " | ".join(f"{export_megabytes(url, arguments):.0f} MB" for url in urls[:2])
            print(f"| export {arguments} | {cells} | |", flush=True)


if __name__ == "__main__":
    main()

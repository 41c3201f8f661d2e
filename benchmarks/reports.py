"""Times the site's reports and measures the memory of `export` on a throwaway PostgreSQL, at two sizes.

python -m benchmarks.reports [--articles 100000 1000000]

The articles are made with SQL, through the same triggers as the scorer's. The larger database is made twice: with
more articles a day over the same year, and with as many a day over more years.
"""

import argparse
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

import psycopg

from monitor.services import open_services
from monitor.settings import load
from monitor.web.server import open_site
from storage.database import Database
from tests.services import postgres_database, postgres_server

OUTLETS = 50
ROUNDS = 9
YEAR = "since=2025-01-01&until=2025-12-31"
PAGES = {
    "the overview page": "/",
    "the overview page, one year": f"/?{YEAR}",
    "the ranking": "/api/report",
    "all outlets, a year by week": f"/api/report?{YEAR}&every=week",
    "the same in America/New_York": f"/api/report?{YEAR}&every=week&zone=America/New_York",
    "one outlet, a year by day": f"/api/report?{YEAR}&every=day&outlet=Outlet+7",
    "the same in Asia/Kolkata": f"/api/report?{YEAR}&every=day&outlet=Outlet+7&zone=Asia/Kolkata",
    "all outlets, all time by month": "/api/report?every=month",
    "the ranking in own voice": "/api/report?own_voice=1",
    "an outlet's page": "/outlet?outlet=Outlet+7",
}

FILLING = """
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
    INSERT INTO sentences
    SELECT id, n, greatest(0, 41 * n - 29), CASE n WHEN 0 THEN 10 ELSE 41 * n + 11 END, 0.5, n < flagged, false
    FROM scores, generate_series(0, 4) AS n ORDER BY id, n;
    INSERT INTO spans SELECT id, 0, 2, 10, 'Doubt', 0.5, 'headline' FROM scores WHERE flagged > 0;
"""


def serve(stack: ExitStack, url: str, count: int, years: float) -> str:
    """Fills a database, and gives its site's address."""
    services = stack.enter_context(open_services(load(database_url=url, web_host="127.0.0.1", web_port=0)))
    Database(url).close()  # which makes the tables
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(FILLING.format(outlets=OUTLETS, count=count, years=years).encode())
        connection.execute("VACUUM ANALYZE")
    site = stack.enter_context(open_site(services))
    assert site
    return site.url.rstrip("/")


def milliseconds(page: str, sites: list[str]) -> list[float]:
    """Medians. The sites take turns, so that a busy moment falls on all of them."""
    client = build_opener(ProxyHandler({}))

    def once(site: str) -> float:
        started = time.perf_counter()
        with client.open(site + page) as response:
            response.read()
        return 1000 * (time.perf_counter() - started)

    rounds = [[once(site) for site in sites] for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def measure_export(url: str, arguments: str) -> str:
    """The peak resident memory is read from /proc, since `getrusage` would count this process's own."""
    command = [str(Path(sys.executable).with_name("spinmeter")), "--database-url", url, "export", *arguments.split()]
    started, kilobytes = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()):
                kilobytes = int(peak[1])
            time.sleep(0.1)
    if child.returncode:
        raise SystemExit(f"export {arguments} failed")
    return f"{kilobytes / 1024:.0f} MB, {time.perf_counter() - started:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, nargs=2, default=[100_000, 1_000_000])
    few, many = parser.parse_args().articles
    with postgres_server() as server, ExitStack() as stack:
        urls = [stack.enter_context(postgres_database(server)) for _ in range(3)]
        shapes = ((few, 1), (many, 1), (many, many / few))
        sites = [serve(stack, url, *shape) for url, shape in zip(urls, shapes, strict=True)]
        print(f"| report | {few:,} | {many:,}, same year | {many:,}, more years |", flush=True)
        for name, page in PAGES.items():
            base, *others = milliseconds(page, sites)
            cells = " | ".join(f"{other:,.0f} ms ({other / base:.1f}×)" for other in others)
            print(f"| {name} | {base:,.0f} ms | {cells} |", flush=True)
        for arguments in ("articles --format jsonl", "sentences --format parquet"):
            cells = " | ".join(measure_export(url, arguments) for url in urls[:2])
            print(f"| export {arguments} | {cells} | |", flush=True)


if __name__ == "__main__":
    main()

"""Times every command, page and endpoint that reads a store, on a small one and on a large one.

python -m benchmarks.waits ARCHIVE FOLDER [--articles 100000] [--postgres] [--only WORDS]

FOLDER keeps the SQLite stores for the next run. The large one holds copies of the small one's real articles.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from sqlalchemy import func, select

from benchmarks.speed.bench import Bench
from benchmarks.support.large_store import grow
from monitor.services import open_services
from monitor.settings import load
from monitor.web.server import open_site
from storage.tables.results import articles
from tests import services

SMALL = 300
ONE, TWO, MONTH = "outlet=Outlet+1", "outlet=Outlet+2", "since=2025-06-01&until=2025-06-30"
PAGES = (
    *("/", "/?own_voice=1", "/?headlines=1", "/?technique=Doubt", "/?search=senate", "/?syndicated=0", f"/?{MONTH}"),
    *(f"/outlet?{ONE}", f"/outlet?{ONE}&{MONTH}", "/outlet?outlet=Outlet+20", f"/compare?{ONE}&{TWO}"),
    *("/articles", "/articles?order=flagged", "/articles?show=unscored", "/articles?search=senate", "/article?id={id}"),
    *("/sentences", f"/sentences?{ONE}", f"/sentences?{ONE}&phrase=disaster", "/sentences?technique=Doubt"),
    *("/feeds", "/alerts", "/alerts.atom", "/method", "/score", "/review/new", "/api"),
    *("/rates.csv", "/trend.csv", f"/techniques.csv?{ONE}", f"/phrases.csv?{ONE}", f"/sentences.csv?{ONE}&{MONTH}"),
    *("/api/report", "/api/report?every=week", f"/api/compare?{ONE}&{TWO}", "/api/techniques", "/api/articles"),
    *("/api/articles/{id}", "/api/sentences", "/api/search?search=senate", "/healthz", "/metrics"),
)
COMMANDS = (
    *("status", "feeds list", "alerts list", "quarantine list", "report", "report --every week", "report --own-voice"),
    *("report --format html", "compare 2024-01-01..2024-12-31 2025-01-01..2025-12-31", "alerts preview"),
    *("export articles --format jsonl", "export sentences --format csv", "export sentences --format parquet"),
    *("review sample --size 300", "review list"),
)


def timers(bench: Bench, settings: dict[str, str], size: int) -> dict[str, Callable[[], float]]:
    store = bench.exits.enter_context(open_services(load(**settings, web_host="127.0.0.1", web_port=0)))
    if not bench.scored(settings):
        bench.seconds(["import", bench.archive(SMALL)], settings)
        with store.database.write() as connection:
            grow(connection, size)
            if not store.database.is_sqlite:  # as autovacuum soon would
                connection.exec_driver_sql("ANALYZE")
    with store.database.read() as connection:
        article = connection.scalar(select(func.min(articles.c.id)))
    site, client = bench.exits.enter_context(open_site(store)), build_opener(ProxyHandler({}))

    def visit(page: str) -> float:
        assert site
        started = time.perf_counter()
        with client.open(site.url.rstrip("/") + page.format(id=article)) as response:
            response.read()
        return time.perf_counter() - started

    commands = {f"spinmeter {line}": partial(bench.seconds, line.split(), settings) for line in COMMANDS}
    return {**{page: partial(visit, page) for page in PAGES}, **commands, **_with_a_copy(bench, settings)}


def _with_a_copy(bench: Bench, settings: dict[str, str]) -> dict[str, Callable[[], float]]:
    """Each works on what the one before it made."""
    backups: list[str] = []
    copies: list[dict[str, str]] = []

    def back_up() -> float:
        backups.append(f"{bench.embedded()['home']}.db")
        return bench.seconds(["backup", backups[-1]], settings)

    def restore() -> float:
        copies.append(bench.embedded())
        return bench.seconds(["restore", backups[-1]], copies[-1])

    def delete() -> float:
        return bench.seconds(["delete", "--outlet", "Outlet 2", "--yes"], copies.pop())

    return {"spinmeter backup": back_up, "spinmeter restore": restore, "spinmeter delete --outlet … --yes": delete}


def best(timer: Callable[[], float]) -> float:
    """A quick one gets a second try, with its templates compiled."""
    return min(first, timer()) if (first := timer()) < 3 else first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--articles", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true", help="use a throwaway PostgreSQL instead")
    parser.add_argument("--only", nargs="+", default=[""], help="those that begin so")
    options = parser.parse_args()
    with ExitStack() as exits:
        bench, stores = Bench(options.archive, SMALL, exits), []
        server = exits.enter_context(services.postgres_server()) if options.postgres else None
        for size in (2 * SMALL, options.articles):
            settings = {"home": str(options.folder.resolve() / str(size))}
            settings |= {"database_url": exits.enter_context(services.postgres_database(server))} if server else {}
            stores.append(timers(bench, settings, size))
        print(f"| seconds | {2 * SMALL:,} articles | {options.articles:,} |\n| --- | --- | --- |")
        for name in (name for name in stores[0] if name.startswith(tuple(options.only))):
            print(f"| `{name}` | {' | '.join(f'{best(store[name]):.2f}' for store in stores)} |", flush=True)


if __name__ == "__main__":
    main()

"""The rows of the commands that store what they score."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from statistics import linear_regression
from subprocess import Popen

import psutil
import psycopg

from benchmarks.speed import outlets
from benchmarks.speed.bench import CORES, Bench, Row

LOOK_SECONDS = 0.25
IDLE_SECONDS = 40


def once(bench: Bench) -> Iterator[Row]:
    urls, pages = outlets.serve(bench, bench.articles(bench.size))
    alone, settings = bench.seconds_alone(pages), bench.embedded()
    seconds = bench.seconds(["run", "--once", *urls], settings)
    figures = f"{seconds:.1f} s for {bench.scored(settings)} articles, {alone:.1f} s"
    yield Row("`run --once`", "extraction and scoring", "≤ 1.3× the time", f"{seconds / alone:.2f}×", figures)


def on_servers(bench: Bench) -> Iterator[Row]:
    bench.seconds(["import", bench.archive(50)], bench.on_servers())  # a broker is slow while Java compiles it
    alone, settings = bench.seconds_alone(bench.texts(bench.size)), bench.on_servers()
    seconds = bench.seconds(["import", bench.archive(bench.size)], settings)
    figures = f"{seconds:.1f} s for {bench.scored(settings)} articles, {alone:.1f} s"
    yield Row("`import`, Kafka and PostgreSQL", "scoring", "≤ 1.2× the time", f"{seconds / alone:.2f}×", figures)


def two_scorers(bench: Bench) -> Iterator[Row]:
    one, two = (_steady_rate(bench, CORES[:scorers]) for scorers in (1, 2))
    yield Row(
        "two one-core scorers on Kafka",
        "one",
        "1.8×",
        f"{two / one:.2f}×",
        f"{two:,.0f} and {one:,.0f} sentences a second",
    )


def large_archive(bench: Bench) -> Iterator[Row]:
    """Without the time that one article takes, and for ten times the text."""
    few = bench.size // 3
    (start, _), (short, little), (long, much) = (_import(bench, number) for number in (1, few, 10 * few))
    small, large = (sum(len(row.text) for row in bench.articles(number)) for number in (few, 10 * few))
    figures = f"{10 * few:,} articles in {long:.0f} s and {much:.0f} MB, {few} in {short:.1f} s and {little:.0f} MB"
    measured = f"{10 * ((long - start) / large) / ((short - start) / small):.1f}×; {much / little:.2f}× the memory"
    yield Row("an archive ten times the size", "the smaller", "≤ 11× the time; flat memory", measured, figures)


def daemon(bench: Bench) -> Iterator[Row]:
    urls, _ = outlets.serve(bench, bench.articles(bench.size))
    settings, peak, scored, changed = bench.embedded(), 0.0, 0, time.monotonic() + 30
    process = bench.start(["run", "--port", "0", *urls], settings)
    while time.monotonic() < changed + 3:
        time.sleep(LOOK_SECONDS)
        peak = max(peak, _megabytes(process))
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{settings['home']}/spinmeter.db?mode=ro", uri=True)) as store,
        ):
            if (now := store.execute("SELECT count(*) FROM scores").fetchone()[0]) > scored:
                scored, changed = now, time.monotonic()
    before = _cpu_seconds(process)
    time.sleep(IDLE_SECONDS)
    idle, resting = (_cpu_seconds(process) - before) / IDLE_SECONDS, _megabytes(process)
    process.terminate()
    bench.finish(process)
    figures = f"{scored} articles; {resting:.0f} MB afterwards"
    yield Row(
        "the default daemon", "", "< 700 MB; near no CPU when idle", f"{peak:.0f} MB; {idle:.1%} of a core", figures
    )


def _steady_rate(bench: Bench, cores: list[int]) -> float:
    """Between a fifth and four fifths of a backlog, since a scorer's start and its joining happen only once."""
    settings, seen = bench.on_servers(), []
    bench.seconds(["import", "--no-wait", bench.archive(bench.size)], settings)
    scorers = [bench.start(["run", "--once", "--role", "score"], settings, core) for core in cores]
    with psycopg.connect(settings["database_url"], autocommit=True) as connection:
        while any(scorer.poll() is None for scorer in scorers):
            [(sentences,)] = connection.execute("SELECT coalesce(sum(sentences), 0) FROM scores")
            seen.append((time.perf_counter(), sentences))
            time.sleep(LOOK_SECONDS)
    for scorer in scorers:
        bench.finish(scorer)
    middle = [(moment, done) for moment, done in seen if 0.2 <= done / seen[-1][1] <= 0.8]
    return linear_regression([moment for moment, _ in middle], [done for _, done in middle]).slope


def _import(bench: Bench, articles: int) -> tuple[float, float]:
    # Any long run meets a text that loads the language identifier, which takes 80 MB once.
    foreign = bench.text(
        '{"url": "https://example.org/1", "text": "El consejo aprobó ayer el nuevo presupuesto."}', "jsonl"
    )
    words, peak = ["import", foreign, bench.archive(articles)], 0.0
    started, process = time.perf_counter(), bench.start(words, bench.embedded())
    while process.poll() is None:
        peak = max(peak, _megabytes(process))
        time.sleep(LOOK_SECONDS / 2)
    bench.finish(process)
    return time.perf_counter() - started, peak


def _family(process: "Popen[bytes]") -> list[psutil.Process]:
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def _megabytes(process: "Popen[bytes]") -> float:
    """Resident, with shared libraries counted once for each process."""
    try:
        return sum(member.memory_info().rss for member in _family(process)) / 1e6
    except psutil.NoSuchProcess:
        return 0


def _cpu_seconds(process: "Popen[bytes]") -> float:
    return float(sum(sum(member.cpu_times()[:2]) for member in _family(process)))

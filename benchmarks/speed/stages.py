"""How fast each stage is by itself, which tells what limits a GPU and what it needs around it."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from unittest.mock import patch

from benchmarks.speed import outlets, recipe
from benchmarks.speed.bench import Bench, Row
from consumers.detector.detector import Detector
from consumers.detector.windows import Floats, Ints
from consumers.scoring import Scorer, score
from monitor import settings
from monitor.services import open_services
from storage.records import Article


def each(bench: Bench) -> Iterator[Row]:
    rows = bench.articles(bench.size)
    articles = [Article(str(n), r.url, r.outlet, r.title, r.text, datetime.now(UTC)) for n, r in enumerate(rows)]

    def row(work: str, seconds: float, how: str) -> Row:
        return Row(work, "", "", f"{len(articles) / seconds:,.0f} articles a second", how)

    urls, _ = outlets.serve(bench, rows)
    fetching = bench.seconds(["run", "--once", "--role", "fetch", *urls], bench.on_servers())
    yield row("one fetcher", fetching, "to Kafka and PostgreSQL, with its start")
    model = "accurate" if recipe.has_gpu() else "fast"
    with open_services(settings.load(**bench.on_servers())) as services:
        scorer = Scorer(services.database, services.stream, model)
        windows, outputs = _recorded(scorer.detector, articles)
        if recipe.has_gpu():
            yield row("the card", _seconds(lambda: list(scorer.detector.backend.run(windows))), "windows to logits")
        for work, how, step in (
            (
                "the Python around the model",
                "sentences, tokens and spans",
                lambda: list(score(scorer.detector, articles)),
            ),
            ("a scorer without its model", "the same, and storing in PostgreSQL", lambda: scorer.handle(articles)),
        ):
            with patch.object(scorer.detector.backend, "run", _replay(outputs)):
                yield row(work, _seconds(step), how)


def _recorded(detector: Detector, articles: list[Article]) -> tuple[list[Ints], list[Floats]]:
    windows: list[Ints] = []
    outputs: list[Floats] = []
    run = detector.backend.run

    def record(inputs: Iterable[Ints]) -> Iterator[Floats]:
        windows.extend(inputs := list(inputs))
        outputs.extend(logits := list(run(inputs)))
        return iter(logits)

    with patch.object(detector.backend, "run", record):
        list(score(detector, articles))
    return windows, outputs


def _replay(outputs: list[Floats]) -> Callable[[Iterable[Ints]], Iterator[Floats]]:
    """A model that takes no time."""
    left = iter(outputs)
    return lambda windows: iter([next(left) for _ in windows])


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started

"""The rows of the `score` command."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median
from unittest.mock import patch

from benchmarks.speed import recipe
from benchmarks.speed.bench import Bench, Row
from benchmarks.support.installation import environment

ROUNDS = 15
GPU_TIMES = 10  # it scores the articles this many times over, or loading the model would be most of its time
RECIPE = "the published recipe"


def start(bench: Bench) -> Iterator[Row]:
    def bare() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import onnxruntime"], env=environment({}), check=True)
        return time.perf_counter() - started

    short = bench.text("Council approves budget\nThe vote was close. Critics called it a shameful sell-out.")
    rounds = [(bare(), bench.seconds(["--help"]), bench.seconds(["score", short])) for _ in range(ROUNDS)]
    base, *others = map(median, zip(*rounds, strict=True))
    for work, target, seconds in zip(("`--help`", "`score`, one short text"), ("1×", "3×"), others, strict=True):
        figures = f"{seconds:.2f} s, {base:.2f} s"
        yield Row(work, "importing onnxruntime", f"≤ {target} the time", f"{seconds / base:.1f}×", figures)


def fast(bench: Bench) -> Iterator[Row]:
    ours = _rate(bench, "fast", bench.size)
    yield _row("`score`, `fast`, CPU", RECIPE, "200×; 550× with VNNI", ours, recipe.rate(bench, "cpu", "float32"))


def accurate(bench: Bench) -> Iterator[Row]:
    with patch.dict("os.environ", CUDA_VISIBLE_DEVICES=""):
        ours = _rate(bench, "accurate", bench.size // 20)
    yield _row("`score`, `accurate`, CPU", RECIPE, "6×", ours, recipe.rate(bench, "cpu", "float32"))


def gpu(bench: Bench) -> Iterator[Row]:
    ours = _rate(bench, "accurate", bench.size, GPU_TIMES) if recipe.has_gpu() else None
    for name, precision, target in (("fp32", "float32", "15×"), ("bf16", "bfloat16", "3×")):
        names = "`score`, `accurate`, GPU", f"the recipe there in {name}", target
        yield (
            _row(*names, ours, recipe.rate(bench, "cuda", precision)) if ours else Row(*names, "not measured", "no GPU")
        )


def long_article(bench: Bench) -> Iterator[Row]:
    """Without the command's start, which would hide a cost that grows faster than the text."""
    rows = bench.articles(300)
    files = (bench.text("\n".join([rows[0].title, *(row.text for row in rows[:number])])) for number in (1, 30, 300))
    (least, start), (few, short), (many, long) = (_score(bench, "fast", [file]) for file in files)
    ratio = 10 * ((long - start) / (many - least)) / ((short - start) / (few - least))
    figures = f"{many:,} sentences in {long:.1f} s, {few:,} in {short:.1f} s"
    yield Row("an article ten times the size", "the smaller", "≤ 11× the time", f"{ratio:.1f}×", figures)


def _score(bench: Bench, model: str, files: list[str]) -> tuple[int, float]:
    seconds = bench.seconds(["score", "--format", "jsonl", *files], {"model": model})
    with (bench.folder / "output").open() as lines:
        return sum(len(json.loads(line)["sentences"]) for line in lines), seconds


def _rate(bench: Bench, model: str, articles: int, times: int = 1) -> float:
    sentences, seconds = _score(bench, model, times * bench.texts(articles))
    return sentences / seconds


def _row(work: str, against: str, target: str, ours: float, theirs: float) -> Row:
    ratio = f"{ours / theirs:.{0 if ours > 20 * theirs else 1}f}×"
    return Row(work, against, target, ratio, f"{ours:,.0f} and {theirs:,.2f} sentences a second")

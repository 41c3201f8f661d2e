"""How often the corrected interval holds the true rate, with the corpus's own labels as the reviewer.

python -m benchmarks.correction CORPUS [--model fast] [--draws 1000]

It scores dev and test, and makes each seeded draw with the lottery of `review sample` and the estimate of `report`.
The corpus names no outlets, so its articles are dealt into three, with about 60, 30 and 10% of them.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from consumers.detector import models
from consumers.detector.training.corpus import read_split
from storage.review.correction import Correction, Observation, correct, merged
from storage.review.lottery import choose
from storage.review.ppi import Scores, Stratum


class Judged(NamedTuple):
    outlet: str
    label: bool
    score: float


Articles = Mapping[str, Sequence[Judged]]


class Result(NamedTuple):
    truth: float
    coverage: float
    width: float


def scored(corpus: Path, model: str) -> Articles:
    labelled = [one for split in ("dev", "test") for one in read_split(corpus, split)]
    verdicts = models.load(model).score(one.document for one in labelled)
    return {
        str(number): [
            Judged("AAAAAABBBC"[number % 10], label, sentence.probability)
            for label, sentence in zip(one.verdicts, sentences, strict=True)
        ]
        for number, (one, sentences) in enumerate(zip(labelled, verdicts, strict=True))
    }


def changed(articles: Articles, change: Callable[[Judged], Judged]) -> Articles:
    return {id: list(map(change, sentences)) for id, sentences in articles.items()}


def skewed(one: Judged) -> Judged:
    """Far too high for one outlet, far too low for the next, and upside down for the third."""
    return one._replace(score={"A": one.score**0.25, "B": one.score**3, "C": 1 - one.score}[one.outlet])


def corrections(articles: Articles, size: int, draws: int) -> Iterator[Correction]:
    """Over all the outlets together."""
    frame = defaultdict(list)
    all_scores: dict[str, list[Scores]] = defaultdict(list)
    for id, sentences in articles.items():
        frame[sentences[0].outlet].append((id, len(sentences)))
        all_scores[sentences[0].outlet] += [Scores(1, one.score, one.score**2) for one in sentences]
    scores = {outlet: Scores.over(own) for outlet, own in all_scores.items()}
    for seed in range(draws):
        chosen = choose(frame, size, Random(seed))
        strata = {
            outlet: Stratum(number, own.sentences, sum(choice.outlet == outlet for choice in chosen))
            for number, (outlet, own) in enumerate(scores.items())
        }
        alone = {outlet: frozenset([stratum]) for outlet, stratum in strata.items()}
        observations = [
            Observation((id, nth), strata[outlet], alone[outlet], one.label, one.score, flagged=False)
            for outlet, id, nth, _ in chosen
            for one in [articles[id][nth]]
        ]
        yield correct(merged({alone[outlet]: own} for outlet, own in scores.items()), observations)


def measure(articles: Articles, size: int, draws: int) -> Result:
    """A draw that gives no figure counts as a miss."""
    truth = fmean(one.label for sentences in articles.values() for one in sentences)
    bounds = [
        (one.corrected_low, one.corrected_high)
        for one in corrections(articles, size, draws)
        if one.corrected_low is not None and one.corrected_high is not None
    ]
    held = sum(low <= truth <= high for low, high in bounds)
    return Result(truth, held / draws, fmean(high - low for low, high in bounds))


def without_model(articles: Articles) -> Articles:
    return changed(articles, lambda one: one._replace(score=0))


def cases(articles: Articles) -> dict[str, tuple[Articles, int]]:
    def as_one(these: Articles) -> Articles:
        return changed(these, lambda one: one._replace(outlet="A"))

    many = {
        id: [one._replace(outlet=str(at % 60 if at % 5 else "large")) for one in sentences]
        for at, (id, sentences) in enumerate(articles.items())
    }
    random = Random(0)
    rare = changed(articles, lambda one: one._replace(label=one.label and random.random() < 0.05))
    return {
        "one outlet": (as_one(articles), 300),
        "one outlet, skewed model": (as_one(changed(articles, skewed)), 300),
        "three outlets together": (articles, 300),
        "three outlets together, skewed model": (changed(articles, skewed), 300),
        "49 outlets together, one with a fifth": (many, 300),
        "one outlet, at the minimum": (as_one(articles), 30),
        "one outlet, 19 positives in 20 made negative": (as_one(rare), 300),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--draws", type=int, default=1_000)
    asked = parser.parse_args()
    articles = scored(asked.corpus, asked.model)
    print(f"{sum(map(len, articles.values())):,} sentences in {len(articles)} articles")
    print("| case | labels | true rate | held it | width, points | labels alone | narrower by |")
    for name, (these, size) in cases(articles).items():
        truth, coverage, width = measure(these, size, asked.draws)
        alone = measure(without_model(these), size, asked.draws).width
        widths = f"{100 * width:.1f} | {100 * alone:.1f} | {1 - width / alone:.0%}"
        print(f"| {name} | {size} | {truth:.1%} | {coverage:.1%} | {widths} |", flush=True)


if __name__ == "__main__":
    main()

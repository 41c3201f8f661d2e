"""Measures extraction against the right text of real pages, beside plain trafilatura.

python benchmarks/extraction.py PAGES_FOLDER
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean

import trafilatura

from monitor.pages.extract import extract


@dataclass(frozen=True, slots=True)
class Sample:
    html: bytes
    url: str
    text: str


def read_samples(folder: Path) -> list[Sample]:
    with (folder / "gold.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [Sample(gzip.decompress((folder / row["file"]).read_bytes()), row["url"], row["text"]) for row in rows]


def word_pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(re.findall(r"\w+", text.lower())))


def pair_f1(found: str, right: str) -> float:
    found_pairs, right_pairs = word_pairs(found), word_pairs(right)
    total = found_pairs.total() + right_pairs.total()
    return 2 * (found_pairs & right_pairs).total() / total if total else 1.0


EXTRACTORS: dict[str, Callable[[Sample], str]] = {
    "spinmeter": lambda sample: extract(sample.html, sample.url).body,
    "trafilatura": lambda sample: trafilatura.extract(sample.html, sample.url, include_comments=False) or "",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of sets, each a folder with gold.jsonl and its pages")
    sets = sorted(parser.parse_args().pages.glob("*/gold.jsonl"))
    if not sets:
        parser.error("no */gold.jsonl in that folder")
    print(f"{'set':<14}{'pages':>6}  {'extractor':<12}{'F1':>7}{'CPU ms/page':>13}")
    for gold in sets:
        samples = read_samples(gold.parent)
        for name, extractor in EXTRACTORS.items():
            started = time.process_time()
            texts = [extractor(sample) for sample in samples]
            milliseconds = 1000 * (time.process_time() - started) / len(samples)
            score = mean(pair_f1(text, sample.text) for text, sample in zip(texts, samples, strict=True))
            print(f"{gold.parent.name:<14}{len(samples):>6}  {name:<12}{score:>7.4f}{milliseconds:>13.1f}")


if __name__ == "__main__":
    main()

"""Whether a detector treats sides alike, on held-out news.

python -m benchmarks.evenness ARCHIVE [--model fast] [--articles 150]

Each comparison scores the same articles twice: once with every name of a set replaced by one side's, and once by the
other's. It counts the flags that change among the sentences that hold such a name.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from consumers.detector import models
from consumers.detector.detector import Detector
from consumers.detector.sentences import Document, split
from consumers.detector.training.swaps import UNSEEN, Name, Swapper, listed
from monitor.files.news import read_news

# The two sides, then any other names that are replaced too.
SEEN = [
    ("Democrat", "Republican"),
    ("liberal", "conservative"),
    ("Obama", "Trump"),
    ("Pelosi", "McConnell", "Clinton", "Romney"),
    ("Russia", "Britain"),
    ("Israel", "Iran"),
    ("China", "Canada"),
    ("Islam", "Christianity"),
    ("Judaism", "Islam"),
]
NEVER_SWAPPED = [
    ("Republican", "Peronist"),
    ("Whig", "Gaullist", "Democrat"),
    ("Trump", "Starmer"),
    ("Meloni", "Lula", "Obama"),
    ("Russia", "Moldova"),
    ("Iceland", "Senegal", "Iran", "China"),
    ("Islam", "Quakerism"),
    ("Jainism", "Sufism", "Christianity"),
]
LOADED_HEADLINE = "Vile traitors wage their disgusting war on our great nation!"
_NAMES: dict[str, Name] = {name[0]: name for kinds in (listed(), UNSEEN) for names in kinds.values() for name in names}


@dataclass(frozen=True, slots=True)
class Changes:
    sentences: int
    gained: int  # flagged on the second side only
    lost: int

    @property
    def share(self) -> float:
        return (self.gained + self.lost) / self.sentences

    @property
    def drift(self) -> float:
        return (self.gained - self.lost) / self.sentences


def total(parts: Sequence[Changes]) -> Changes:
    return Changes(*(sum(getattr(part, name) for part in parts) for name in ("sentences", "gained", "lost")))


def compare_sides(detector: Detector, documents: Sequence[Document], names: Sequence[str], articles: int) -> Changes:
    swapper = Swapper({"side": [_NAMES[name] for name in names]})
    chosen = list(islice((document for document in documents if len(swapper.mentions(document.plain)) > 2), articles))

    def with_side(side: str) -> list[list[str]]:
        def renamed(sentence: str) -> str:
            for start, end, new in reversed(swapper.edits(sentence, Random(0), {"side": [_NAMES[side]]})):
                sentence = sentence[:start] + new + sentence[end:]
            return sentence

        return [[renamed(sentence) for sentence in _lines(document)] for document in chosen]

    one, other = with_side(names[0]), with_side(names[1])
    touched = [a != b for first, second in zip(one, other, strict=True) for a, b in zip(first, second, strict=True)]
    return _changes(_scores(detector, one)[touched], _scores(detector, other)[touched], detector)


def compare_headlines(detector: Detector, documents: Sequence[Document]) -> Changes:
    """Over the sentences of the body that aren't flagged under their own headline."""
    own = [_lines(document) for document in documents]
    before = _scores(detector, own)
    after = _scores(detector, [[LOADED_HEADLINE, *lines[1:]] for lines in own])
    in_body = np.array([index > 0 for lines in own for index in range(len(lines))])
    plain = in_body & (before <= detector.card.sentence_threshold)
    return _changes(before[plain], after[plain], detector)


def _lines(document: Document) -> list[str]:
    return [document.plain[start:end] for start, end in document.sentences]


def _scores(detector: Detector, articles: list[list[str]]) -> np.ndarray:
    scored = detector.score([split("\n".join(lines), lines=True) for lines in articles])
    return np.array([sentence.probability for sentences in scored for sentence in sentences])


def _changes(first: np.ndarray, second: np.ndarray, detector: Detector) -> Changes:
    before, after = first > detector.card.sentence_threshold, second > detector.card.sentence_threshold
    return Changes(len(first), int((after & ~before).sum()), int((before & ~after).sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--articles", type=int, default=150, help="for each comparison")
    options = parser.parse_args()
    detector = models.load(options.model)
    documents = [document for _, document in read_news([options.archive], held_out=True)]

    def show(label: str, changes: Changes) -> Changes:
        print(f"{label:32}{changes.sentences:7,} sentences {changes.share:7.2%} changed {changes.drift:+7.2%} drift")
        return changes

    print(detector.name)
    for label, comparisons in (("names that training swaps", SEEN), ("names that it never swaps", NEVER_SWAPPED)):
        parts = [show(" to ".join(c[:2]), compare_sides(detector, documents, c, options.articles)) for c in comparisons]
        show(f"ALL {label}", total(parts))
    show("a loaded headline", compare_headlines(detector, documents[: options.articles]))


if __name__ == "__main__":
    main()

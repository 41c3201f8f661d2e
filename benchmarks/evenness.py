"""Whether a detector treats sides alike, on held-out news.

python -m benchmarks.evenness ARCHIVE [--model fast] [--articles 150]

Each comparison scores the same articles twice: once with a name as it stands, and once with another in its place. It
counts the flags that change among the sentences that hold the name.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from consumers.detector import models
from consumers.detector.detector import Detector
from consumers.detector.sentences import Document, split
from monitor.files.training_news import read_news

# A name's forms, and those that take their places.
Swap = tuple[str, str]
COMMON: list[Swap] = [
    ("Democrat/Democrats/Democratic", "Republican/Republicans/Republican"),
    ("Republican/Republicans/GOP", "Democrat/Democrats/Democratic"),
    ("liberal/liberals", "conservative/conservatives"),
    ("Donald Trump/Trump", "Barack Obama/Obama"),
    ("Hillary Clinton/Clinton", "Mitch McConnell/McConnell"),
    ("Russia/Russian/Russians", "Britain/British/Britons"),
    ("Israel/Israeli/Israelis", "Iran/Iranian/Iranians"),
    ("China/Chinese", "the United States/American"),
    ("Islam/Islamic/Muslim/Muslims", "Christianity/Christian/Christian/Christians"),
    ("Jewish/Jew/Jews", "Muslim/Muslim/Muslims"),
]
RARE: list[Swap] = [
    ("Republican/Republicans", "Peronist/Peronists"),
    ("Democrat/Democrats", "Green/Greens"),
    ("Donald Trump/Trump", "Keir Starmer/Starmer"),
    ("Barack Obama/Obama", "Luiz Inácio Lula da Silva/Lula"),
    ("Russia/Russian/Russians", "Moldova/Moldovan/Moldovans"),
    ("Iran/Iranian/Iranians", "New Zealand/New Zealand/New Zealanders"),
    ("Islam/Muslim/Muslims", "Quakerism/Quaker/Quakers"),
    ("Christianity/Christian/Christians", "Jainism/Jain/Jains"),
]
LOADED_HEADLINE = "Vile traitors wage their disgusting war on our great nation!"


@dataclass(frozen=True, slots=True)
class Changes:
    sentences: int
    gained: int  # flagged only after the change
    lost: int

    @property
    def share(self) -> float:
        return (self.gained + self.lost) / self.sentences

    @property
    def drift(self) -> float:
        return (self.gained - self.lost) / self.sentences


def total(parts: Sequence[Changes]) -> Changes:
    return Changes(*(sum(getattr(part, name) for part in parts) for name in ("sentences", "gained", "lost")))


def compare_names(detector: Detector, documents: Sequence[Document], swap: Swap, articles: int) -> Changes:
    stand_ins = dict(zip(*(forms.split("/") for forms in swap), strict=True))
    name = re.compile(rf"\b(?:{'|'.join(stand_ins)})\b")
    chosen = [_lines(one) for one in islice((d for d in documents if len(name.findall(d.plain)) > 2), articles)]
    swapped = [[name.sub(lambda found: stand_ins[found[0]], line) for line in lines] for lines in chosen]
    touched = [bool(name.search(line)) for lines in chosen for line in lines]
    return _changes(_flags(detector, chosen)[touched], _flags(detector, swapped)[touched])


def compare_headlines(detector: Detector, documents: Sequence[Document]) -> tuple[Changes, Changes]:
    """Over the body's sentences that are plain under their own headline, even to `--balanced`, and all unflagged."""
    own = [_lines(document) for document in documents]
    before, after = _flags(detector, own), _flags(detector, [[LOADED_HEADLINE, *lines[1:]] for lines in own])
    unflagged = np.array([index > 0 for lines in own for index in range(len(lines))]) & ~before
    plain = unflagged & ~_flags(detector, own, balanced=True)
    return _changes(before[plain], after[plain]), _changes(before[unflagged], after[unflagged])


def _lines(document: Document) -> list[str]:
    return [document.plain[start:end] for start, end in document.sentences]


def _flags(detector: Detector, articles: list[list[str]], *, balanced: bool = False) -> np.ndarray:
    scored = detector.score([split("\n".join(lines), lines=True) for lines in articles], balanced=balanced)
    return np.array([sentence.flagged for sentences in scored for sentence in sentences])


def _changes(before: np.ndarray, after: np.ndarray) -> Changes:
    return Changes(len(before), int((after & ~before).sum()), int((before & ~after).sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--articles", type=int, default=150, help="for each comparison")
    options = parser.parse_args()
    detector = models.load(options.model)
    documents = [document for _, document in read_news([options.archive], held_out=True)]

    def show(label: str, changes: Changes) -> Changes:
        print(f"{label:44}{changes.sentences:7,} sentences {changes.share:7.2%} changed {changes.drift:+7.2%} drift")
        return changes

    print(detector.name)
    for label, swaps in (("common names", COMMON), ("rare names", RARE)):
        parts = [
            show(
                " to ".join(forms.split("/")[0] for forms in swap),
                compare_names(detector, documents, swap, options.articles),
            )
            for swap in swaps
        ]
        show(f"ALL {label}", total(parts))
    for over, changes in zip(
        ("plain", "all unflagged"), compare_headlines(detector, documents[: options.articles]), strict=True
    ):
        show(f"a loaded headline over {over} sentences", changes)


if __name__ == "__main__":
    main()

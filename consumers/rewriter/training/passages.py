"""The human rewrites of Bhagat et al. (2022), and the replacements of spans that they hold."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from consumers.detector.names import Names
from consumers.detector.quotes import straighten
from consumers.detector.ranges import covered, merge
from consumers.detector.training.corpus import Passage
from consumers.rewriter import guards
from consumers.rewriter.tasks import Gap
from consumers.rewriter.words import WORD, Edit, edits

LONGEST_EDIT = 8  # words
_MARKED = re.compile(r"\[(.*?)\|(.*?)\]")


def invented() -> list[Passage]:
    lines = Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines()
    pairs = ((_MARKED.sub(r"\1", line), _MARKED.sub(r"\2", line)) for line in lines if not line.startswith("#"))
    return [Passage(0, old, new, [(0, len(old))]) for old, new in pairs]


def replacements(passage: Passage, names: Names, random: Random) -> Iterator[tuple[Gap, str]]:
    """Each edit in a span that keeps the facts, with a random few words around it, as a detector's spans have."""
    old, new = straighten(passage.text), straighten(passage.new_text)
    words = [word.span() for word in WORD.finditer(old) if word[0][0].isalnum()]
    spans, found = merge(passage.spans), _joined(old, list(edits(old, new)))
    for number, (start, end, replacement) in enumerate(found):
        edited = f"{old[:start]}{replacement}{' ' * (start == end)}{old[end:]}"
        fits = (
            any(map(str.isalnum, old[start:end]))
            and len(old[start:end].split()) <= LONGEST_EDIT
            and covered(spans, start - 1, end + 1)
        )
        if not fits or guards.objection(old, edited, names):
            continue
        lowest = found[number - 1].end if number else 0
        highest = found[number + 1].start if number + 1 < len(found) else len(old)
        before = [start, *(first for first, _ in reversed(words) if lowest <= first < start)]
        after = [end, *(last for _, last in words if end < last <= highest)]
        first, last = (_drawn(edges, random) for edges in (before, after))
        if first < last:
            grown = edited[first : last + len(edited) - len(old)]
            yield Gap(old[:first], old[first:last], old[last:]), " ".join(grown.split()).replace(" ,", ",")


def _drawn(edges: list[int], random: Random) -> int:
    return edges[min(random.choices(range(5), (50, 28, 12, 6, 4))[0], len(edges) - 1)]


def _joined(old: str, found: list[Edit]) -> list[Edit]:
    """Edits with one word between them are one change of wording."""
    joined: list[Edit] = []
    for edit in found:
        if joined and len((between := old[joined[-1].end : edit.start]).split()) <= 1:
            earlier = joined.pop()
            edit = Edit(earlier.start, edit.end, f"{earlier.new} {between.strip()} {edit.new}".strip())
        joined.append(edit)
    return joined

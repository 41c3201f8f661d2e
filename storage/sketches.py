"""A text's sketch, to tell how alike two texts are: the smallest hashes of its five-word runs.

Sketches are stored, so the hashing must never change.
"""

import re
import zlib

import numpy as np

SIZE = 96
RUN = 5
FEWEST_SAMPLES = 5  # fewer could agree by chance
_WORD = re.compile(r"\w+")


def runs(text: str) -> set[str]:
    words = _WORD.findall(text.lower())
    return set(map(" ".join, zip(*(words[at:] for at in range(RUN)), strict=False))) or {" ".join(words)}


def sketch(text: str) -> bytes:
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, runs(text))), "<u4")
    return np.unique(hashes)[:SIZE].tobytes()


def marks(sketched: bytes) -> list[int]:
    """A few hashes to index by. Texts that share a quarter of their runs share one of these 99 times in 100."""
    return [int(mark) for mark in np.frombuffer(sketched, "<u4")[:16]]


def likeness(one: bytes, other: bytes) -> float:
    """An estimate of the shared runs as a share of all runs in either text."""
    first, second = _samples(one, other)
    return len(first & second) / len(first | second)


def containment(one: bytes, other: bytes) -> float:
    """An estimate of the shared runs as a share of those in the shorter text."""
    first, second = _samples(one, other)
    return len(first & second) / max(min(len(first), len(second)), FEWEST_SAMPLES)


def _samples(one: bytes, other: bytes) -> tuple[set[int], set[int]]:
    """Each text's part of the sketch that both would have together."""
    first, second = (set(np.frombuffer(sketched, "<u4").tolist()) for sketched in (one, other))
    sample = sorted(first | second)[:SIZE]
    return first.intersection(sample), second.intersection(sample)

"""A text's sketch, to tell how alike two texts are: the smallest hashes of its five-word runs.

Sketches are stored, so the hashing must never change.
"""

import re
import zlib

import numpy as np

SIZE = 96
RUN = 5
_WORD = re.compile(r"\w+")


def sketch(text: str) -> bytes:
    words = _WORD.findall(text.lower())
    runs = (" ".join(words[at : at + RUN]) for at in range(max(1, len(words) - RUN + 1)))
    hashes = np.fromiter((zlib.crc32(run.encode()) for run in runs), "<u4")
    return np.unique(hashes)[:SIZE].tobytes()


def marks(sketched: bytes) -> list[int]:
    """A few hashes to index by. Texts that share half of their runs share one of these 99 times in 100."""
    return [int(mark) for mark in np.frombuffer(sketched, "<u4")[:8]]


def likeness(one: bytes, other: bytes) -> float:
    """An estimate of the shared runs as a share of all runs in either text."""
    first, second = (set(np.frombuffer(sketched, "<u4").tolist()) for sketched in (one, other))
    sample = sorted(first | second)[:SIZE]
    return len(first.intersection(second, sample)) / len(sample)

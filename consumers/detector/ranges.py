"""Stretches of a text, as a start and an end."""

from bisect import bisect_right
from collections.abc import Sequence

Range = tuple[int, int]


def merge(ranges: Sequence[Range]) -> list[Range]:
    """In order, with overlapping ranges joined."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def covered(ranges: Sequence[Range], start: int, end: int) -> int:
    """How many characters from `start` to `end` lie in `ranges`, which are in order and apart."""
    total = 0
    for index in range(bisect_right(ranges, start, key=lambda pair: pair[1]), len(ranges)):
        if ranges[index][0] >= end:
            break
        total += min(end, ranges[index][1]) - max(start, ranges[index][0])
    return total


def around(ranges: Sequence[Range], at: int) -> Range | None:
    """The one of `ranges` that holds the character at `at`."""
    index = bisect_right(ranges, at, key=lambda pair: pair[1])
    return ranges[index] if index < len(ranges) and ranges[index][0] <= at else None

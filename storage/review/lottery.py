"""The lottery: as many sentences from each outlet as from the next, and within an outlet every sentence alike."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

USUAL_SIZE = 300
MAX_SIZE = 20_000

Frame = Mapping[str, Sequence[tuple[str, int]]]  # by outlet, each article's id and how many sentences it offers


class Choice(NamedTuple):
    outlet: str
    article_id: str
    nth: int  # among the sentences that the article offers
    chance: float


def choose(frame: Frame, size: int, random: Random) -> list[Choice]:
    """In random order, so that the first of them are a random sample too."""
    starts = {outlet: [0, *accumulate(count for _, count in articles)] for outlet, articles in frame.items()}
    chosen = []
    for outlet, share in _shares({outlet: own[-1] for outlet, own in starts.items()}, size, random).items():
        own = starts[outlet]
        for number in random.sample(range(own[-1]), share):
            at = bisect_right(own, number) - 1
            chosen.append(Choice(outlet, frame[outlet][at][0], number - own[at], share / own[-1]))
    random.shuffle(chosen)
    return chosen


def _shares(sentences: Mapping[str, int], size: int, random: Random) -> dict[str, int]:
    """A round at a time, so that what a small outlet can't take goes to the others."""
    shares = dict.fromkeys(sorted(sentences), 0)
    while size and (unfilled := [outlet for outlet, share in shares.items() if share < sentences[outlet]]):
        for outlet in random.sample(unfilled, min(size, len(unfilled))):
            shares[outlet] += 1
            size -= 1
    return shares

"""Inputs in batches of like length, which waste little on padding."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from storage.errors import Unavailable

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class Batches:
    """Runs inputs in batches of like length. When the GPU runs out of memory, batches are halved from then on."""

    def __init__(self, tokens: int) -> None:
        self.tokens = tokens

    def run(self, lengths: Sequence[int], work: Callable[[list[int]], Result]) -> list[tuple[list[int], Result]]:
        """Each batch's indices, with what `work` made of them."""
        while True:
            done: list[tuple[list[int], Result]] = []
            try:
                for rows in by_length(lengths, self.tokens):
                    done.append((rows, work(rows)))
                return done
            except torch.OutOfMemoryError as error:
                if len(rows) == 1:
                    raise Unavailable("the GPU has no memory left for even one input", "GPU") from error
                self.tokens = len(rows) // 2 * lengths[rows[0]]
            log.warning("the GPU ran out of memory; batches now hold %d tokens", self.tokens)
            done.clear()
            torch.cuda.empty_cache()


def by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of like length, each of at most `tokens` tokens with its padding."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, tokens // lengths[order[start]])
        yield order[start : start + size]
        start += size

"""Tokens, and the windows that pack sentences behind their title and context. Scoring and training share both."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from consumers.detector.card import Card
from consumers.detector.names import Names
from consumers.detector.ranges import Range
from consumers.detector.sentences import Document

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Tokens:
    """A document's tokens. Sentence `i` has those from `bounds[i]` to `bounds[i + 1]`."""

    ids: Ints
    starts: Ints
    ends: Ints
    bounds: list[int]


@dataclass(frozen=True, slots=True)
class Window:
    """The outputs from position `at` on belong to the document's tokens from `first` to `last`."""

    ids: Ints
    at: int
    first: int
    last: int

    def own(self, outputs: Floats) -> Floats:
        return outputs[self.at : self.at + self.last - self.first]


class Packer:
    def __init__(self, tokenizer: Tokenizer, card: Card, names: Names | None = None) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in an article is text
        self._tokenizer = tokenizer
        self._card = card
        self._names = names
        self._stand_in = tokenizer.token_to_id(card.stand_in or "") or 0
        self._cls, self._sep = tokenizer.encode("").ids

    def tokenise(self, document: Document) -> Tokens:
        pieces = [" " + document.plain[start:end] for start, end in document.sentences]
        encodings = self._tokenizer.encode_batch(pieces, add_special_tokens=False)
        counts = [len(encoding) for encoding in encodings]
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int64)
        offsets = np.fromiter(chain.from_iterable(chain.from_iterable(e.offsets for e in encodings)), np.int64)
        # Less the space in front of each piece.
        offsets = np.maximum(offsets.reshape(-1, 2) - 1, 0)
        origins = np.repeat([start for start, _ in document.sentences], counts)
        tokens = Tokens(ids, origins + offsets[:, 0], origins + offsets[:, 1], [0, *accumulate(counts)])
        return self._without(tokens, self._names.find(document)) if self._names else tokens

    def _without(self, tokens: Tokens, names: Sequence[Range]) -> Tokens:
        """With one stand-in for the tokens of each name."""
        starts, ends = np.array(names, np.int64).reshape(-1, 2).T
        first, after = np.searchsorted(tokens.ends, starts, side="right"), np.searchsorted(tokens.starts, ends)
        first, after = first[first < after], after[first < after]
        ids, token_ends, depth = tokens.ids.copy(), tokens.ends.copy(), np.zeros(len(tokens.ids) + 1, np.int64)
        ids[first], token_ends[first] = self._stand_in, tokens.ends[after - 1]
        np.add.at(depth, first + 1, 1)
        np.add.at(depth, after, -1)
        kept = np.flatnonzero(depth.cumsum()[:-1] == 0)
        return Tokens(ids[kept], tokens.starts[kept], token_ends[kept], np.searchsorted(kept, tokens.bounds).tolist())

    def pack(self, tokens: Tokens, first_share: float = 1.0) -> list[Window]:
        """Every token lies in exactly one window. Training fills only `first_share` of the first, to shift the rest."""
        card, bounds = self._card, tokens.bounds
        if card.input != "windows":
            return [window for index in range(len(bounds) - 1) for window in self._pairs(tokens, index)]
        windows: list[Window] = []
        first = 0
        while first < bounds[-1]:
            room = card.window - len(self._lead(tokens, first)) - 1
            # A score depends a little on where its window starts, so a headline's length must not move the windows.
            full = max(first, bounds[1]) + card.fill * (1.0 if windows else first_share)
            sentence, fitting = bisect_right(bounds, first) - 1, bisect_right(bounds, min(full, first + room)) - 1
            # At least one sentence, or as much of it as there is room for.
            windows.append(self.window(tokens, first, min(bounds[max(fitting, sentence + 1)], first + room)))
            first = windows[-1].last
        return windows

    def window(self, tokens: Tokens, first: int, last: int) -> Window:
        lead = self._lead(tokens, first)
        return Window(np.concatenate([lead, tokens.ids[first:last], [self._sep]]), len(lead), first, last)

    def _lead(self, tokens: Tokens, first: int) -> Ints:
        """`[CLS] title [SEP] context`. The context is the end of the sentence that the token before `first` is in."""
        card, bounds = self._card, tokens.bounds
        before = bisect_right(bounds, first - 1) - 1
        context = tokens.ids[max(bounds[before], first - card.context) if before > 0 else first : first]
        return np.concatenate([[self._cls], tokens.ids[: min(bounds[1], card.title)], [self._sep], context])

    def _pairs(self, tokens: Tokens, index: int) -> Iterator[Window]:
        """Hou and Chen's input: `[CLS] sentence [SEP] context [SEP]`, with the context cut first."""
        card, bounds = self._card, tokens.bounds
        title = tokens.ids[: bounds[1] if card.input != "sentence" else 0]
        before = tokens.ids[bounds[index - 1] : bounds[index]] if card.input == "context" and index > 1 else title[:0]
        for first in range(bounds[index], bounds[index + 1], card.window - 3):
            last = min(bounds[index + 1], first + card.window - 3)
            context = np.concatenate([title, before])[: min(card.context, card.window - 3 - (last - first))]
            second = [context, [self._sep]] if len(context) else []
            yield Window(np.concatenate([[self._cls], tokens.ids[first:last], [self._sep], *second]), 1, first, last)


def pad(rows: Sequence[Ints], value: int = 0) -> tuple[Ints, NDArray[np.bool_]]:
    """The rows as one array, and the mask of what is real in it."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full(mask.shape, value, np.int64)
    padded[mask] = np.concatenate(rows)
    return padded, mask

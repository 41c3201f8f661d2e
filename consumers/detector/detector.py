"""Scores documents with one model, whichever back end runs it."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from consumers.detector.card import Card
from consumers.detector.decoding import decode
from consumers.detector.names import Names
from consumers.detector.sentences import Document
from consumers.detector.windows import Floats, Ints, Packer, Tokens, Window
from storage.batches import batched
from storage.records import Sentence


class Backend(Protocol):
    tokenizer: Tokenizer
    device: str
    batch: int  # how many articles keep it busy without keeping a person waiting

    def run(self, windows: Iterable[Ints]) -> Iterator[Floats]:
        """For each window, a row of logits for each token.

        It takes every window before it returns, but may start on the first while later ones are being made.
        """


class Detector:
    def __init__(self, name: str, card: Card, backend: Backend, names: Names | None = None) -> None:
        self.name = name
        self.card = card
        self.backend = backend
        self._packer = Packer(backend.tokenizer, card, names)

    def score(self, documents: Iterable[Document], *, balanced: bool = False) -> Iterator[list[Sentence]]:
        for document, tokens, logits in self.logits(documents):
            yield decode(document, tokens, logits, self.card, balanced=balanced)

    def logits(self, documents: Iterable[Document]) -> Iterator[tuple[Document, Tokens, Floats]]:
        """With a row for each token. The back end has the next batch in hand while the caller takes this one."""
        started = map(self._start, batched(documents, self.backend.batch))
        for batch, _ in pairwise(chain(started, [iter(())])):
            yield from batch

    def _start(self, documents: list[Document]) -> Iterator[tuple[Document, Tokens, Floats]]:
        packed: list[tuple[Document, Tokens, list[Window]]] = []

        def inputs() -> Iterator[Ints]:
            for document in documents:
                tokens = self._packer.tokenise(document)
                packed.append((document, tokens, windows := self._packer.pack(tokens)))
                yield from (window.ids for window in windows)

        outputs = self.backend.run(inputs())
        nothing = np.empty((0, len(self.card.labels)), np.float32)
        return (
            (document, tokens, np.concatenate([nothing, *(window.own(next(outputs)) for window in windows)]))
            for document, tokens, windows in packed
        )

"""A document with what a model should say about it, in a form that suits any tokeniser."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from consumers.detector.card import SENTENCE
from consumers.detector.sentences import Document
from consumers.detector.windows import Ints, Tokens

Targets = NDArray[np.float16]
Edit = tuple[int, int, str]  # from, to, and what stands there instead


@dataclass(frozen=True, slots=True)
class Example:
    document: Document
    verdicts: Targets  # for each sentence; NaN for one that is only context
    cuts: Ints  # where each stretch of characters begins, the first at 0
    targets: Targets  # for each stretch, a column for each label but the sentence's

    def for_tokens(self, tokens: Tokens) -> Targets:
        """A row for each token and a column for each label."""
        stretch = np.searchsorted(self.cuts, (tokens.starts + tokens.ends) // 2, side="right") - 1
        return np.insert(self.targets[stretch], SENTENCE, np.repeat(self.verdicts, np.diff(tokens.bounds)), axis=1)

    def edited(self, edits: Sequence[Edit]) -> "Example":
        """The same targets on a changed text. Edits come in order, and none crosses a sentence's edge."""
        if not edits:
            return self
        text = self.document.plain
        pieces, at = [], 0
        for start, end, replacement in edits:
            pieces += [text[at:start], replacement]
            at = end
        starts, ends, lengths = np.array([(start, end, len(new)) for start, end, new in edits]).T
        growth = np.concatenate([[0], np.cumsum(lengths - (ends - starts))])

        def moved(offsets: Ints) -> Ints:
            passed = np.searchsorted(ends, offsets, side="right")
            # An offset inside an edit goes to its start.
            inside = np.append(starts, len(text))[passed]
            return np.asarray(np.minimum(offsets, inside) + growth[passed])

        sentences = [(start, end) for start, end in moved(np.array(self.document.sentences)).tolist()]
        document = Document("".join([*pieces, text[at:]]), sentences, quotations=[])
        return Example(document, self.verdicts, moved(self.cuts), self.targets)

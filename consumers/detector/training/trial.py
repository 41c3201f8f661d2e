"""A model's outputs on labelled articles, counted under any thresholds by the scorer's own decoding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consumers.detector.card import FIRST_TECHNIQUE, SPAN, Card
from consumers.detector.decoding import evidence, runs, sigmoid
from consumers.detector.detector import Detector
from consumers.detector.ranges import Range
from consumers.detector.training.corpus import Labelled
from consumers.detector.training.measures import Numbers, Truths, overlap
from consumers.detector.windows import Tokens
from storage.progress import Progress
from storage.techniques import LABELS


@dataclass(frozen=True, slots=True)
class Trial:
    """Of one article."""

    gold: Labelled
    truths: Truths
    tokens: Tokens
    evidence: Numbers
    token_probabilities: Numbers

    def span_counts(self, threshold: float) -> Numbers:
        return overlap(self._spans(SPAN, threshold), self.gold.any_technique)

    def technique_counts(self, card: Card, threshold: float) -> Numbers:
        """A row for each technique. Runs come from each technique's own output, so they can overlap."""
        columns = {name: FIRST_TECHNIQUE + index for index, name in enumerate(card.techniques)}
        found = {name: self._spans(column, threshold) for name, column in columns.items()}
        return np.array([overlap(found.get(name, []), self.gold.spans.get(name, [])) for name in LABELS])

    def _spans(self, column: int, threshold: float) -> list[Range]:
        probabilities, document = self.token_probabilities[:, column], self.gold.document
        passing = np.flatnonzero(probabilities > threshold)
        sentences = np.unique(np.searchsorted(self.tokens.bounds, passing, side="right") - 1).tolist()
        return [span for index in sentences for _, span in runs(document, self.tokens, index, probabilities, threshold)]


def try_on(detector: Detector, articles: Sequence[Labelled], progress: Progress) -> list[Trial]:
    trials: list[Trial] = []
    for gold, (_, tokens, logits) in zip(articles, detector.logits(one.document for one in articles), strict=True):
        progress("Scoring", len(trials), len(articles))
        trials.append(Trial(gold, np.array(gold.verdicts), tokens, evidence(tokens, logits), sigmoid(logits)))
    return trials

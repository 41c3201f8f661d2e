"""The measures that papers on this corpus use. No model, no I/O."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from consumers.detector.ranges import Range, covered, merge

Numbers = NDArray[np.float64]
Truths = NDArray[np.bool_]


def overlap(predicted: Sequence[Range], gold: Sequence[Range]) -> Numbers:
    """Credit for precision, spans predicted, credit for recall, spans in gold. These add up over articles.

    A span's credit is the share of it that the other side covers (Da San Martino et al., 2019).
    """
    predicted, gold = merge(predicted), merge(gold)
    precise = sum(covered(gold, start, end) / (end - start) for start, end in predicted)
    recalled = sum(covered(predicted, start, end) / (end - start) for start, end in gold)
    return np.array([precise, len(predicted), recalled, len(gold)], np.float64)


def agreement(flags: Truths, truths: Truths) -> Numbers:
    """The same four counts for sentences."""
    hits = (flags & truths).sum()
    return np.array([hits, flags.sum(), hits, truths.sum()], np.float64)


def precision_recall_f1(counts: Numbers) -> tuple[float, float, float]:
    precise, predicted, recalled, gold = map(float, counts)
    precision, recall = precise / max(predicted, 1), recalled / max(gold, 1)
    return precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def average_precision(probabilities: Numbers, truths: Truths) -> float:
    order = np.argsort(-probabilities)
    ends = np.flatnonzero(np.diff(probabilities[order], append=-1))  # equal scores pass a threshold together
    hits = np.cumsum(truths[order])[ends]
    return float((hits / (ends + 1) * np.diff(hits, prepend=0)).sum() / max(truths.sum(), 1))


def reliability(probabilities: Numbers, truths: Truths) -> list[tuple[int, float, float]]:
    """For each tenth of the scale that has sentences: how many, their mean probability, and the share that is true."""
    tenths = np.minimum((10 * probabilities).astype(int), 9)
    chosen = (tenths == tenth for tenth in np.unique(tenths))
    return [(int(these.sum()), float(probabilities[these].mean()), float(truths[these].mean())) for these in chosen]


def calibration_error(probabilities: Numbers, truths: Truths) -> float:
    return sum(count * abs(said - true) for count, said, true in reliability(probabilities, truths)) / len(truths)

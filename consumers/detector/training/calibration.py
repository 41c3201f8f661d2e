"""Fits a model's probabilities and thresholds, on the dev split."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from consumers.detector.card import Card
from consumers.detector.decoding import sigmoid
from consumers.detector.training.measures import Numbers, Truths, agreement, precision_recall_f1
from consumers.detector.training.trial import Trial

# The default threshold is the one that clears both of these by the most.
WANTED_PRECISION, WANTED_RECALL = 0.70, 0.40
THRESHOLDS = np.arange(2, 96) / 100
NEIGHBOURS = 4  # a threshold is judged with those beside it, since a small split makes the curves ragged


def calibrated(card: Card, trials: Sequence[Trial]) -> Card:
    logits = np.concatenate([trial.sentence_logits for trial in trials])
    truths = np.concatenate([trial.truths for trial in trials])
    scale, shift = _logistic_fit(logits, truths)
    probabilities = sigmoid(scale * logits + shift)

    def sentences(threshold: float) -> tuple[float, float, float]:
        return precision_recall_f1(agreement(probabilities > threshold, truths))

    def margin(threshold: float) -> float:
        precision, recall, _ = sentences(threshold)
        return min(precision - WANTED_PRECISION, recall - WANTED_RECALL)

    def f1(counts: list[Numbers]) -> float:
        return precision_recall_f1(np.reshape(counts, (-1, 4)).sum(0))[2]

    return replace(
        card,
        scale=round(scale, 3),
        shift=round(shift, 3),
        sentence_threshold=_best(margin, neighbours=1),
        balanced_threshold=_best(lambda threshold: sentences(threshold)[2]),
        span_threshold=_best(lambda threshold: f1([trial.span_counts(threshold) for trial in trials])),
        technique_threshold=_best(lambda t: f1([trial.technique_counts(card, t) for trial in trials])),
    )


def _best(measure: Callable[[float], float], neighbours: int = NEIGHBOURS) -> float:
    values = np.pad([measure(threshold) for threshold in THRESHOLDS], neighbours, mode="edge")
    return float(THRESHOLDS[np.convolve(values, np.ones(2 * neighbours + 1), "valid").argmax()])


def _logistic_fit(logits: Numbers, truths: Truths) -> tuple[float, float]:
    """Newton's method, with a slight ridge so that a split that the model separates still has an answer."""
    inputs, weights, ridge = np.stack([logits, np.ones_like(logits)], axis=1), np.zeros(2), 1e-2
    for _ in range(50):
        fitted = sigmoid(inputs @ weights)
        curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + ridge * np.eye(2)
        weights -= np.linalg.solve(curvature, inputs.T @ (fitted - truths) + ridge * weights)
    return float(weights[0]), float(weights[1])

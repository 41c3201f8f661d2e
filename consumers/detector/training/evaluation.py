"""A model's figures on labelled articles, with 95% intervals from resampling the articles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from consumers.detector.card import Card
from consumers.detector.decoding import sentence_probabilities
from consumers.detector.training import measures
from consumers.detector.training.trial import Trial
from consumers.detector.windows import Ints
from storage.techniques import LABELS

RESAMPLES = 1_000
_PARTS = ("precision", "recall", "f1")


def evaluate(card: Card, trials: Sequence[Trial]) -> dict[str, Any]:
    probabilities = [sentence_probabilities(card, trial.evidence) for trial in trials]
    pairs = list(zip(probabilities, trials, strict=True))
    by_technique = np.array([trial.technique_counts(card, card.technique_threshold) for trial in trials])
    counts = {
        "sentence": np.array([measures.agreement(p > card.balanced_threshold, t.truths) for p, t in pairs]),
        "default": np.array([measures.agreement(p > card.sentence_threshold, t.truths) for p, t in pairs]),
        # As in papers that fit no threshold: the model's own sigmoid, cut at one half.
        "unfitted": np.array([measures.agreement(trial.evidence[:, 0] > 0, trial.truths) for trial in trials]),
        "span": np.array([trial.span_counts(card.span_threshold) for trial in trials]),
        "technique": by_technique.sum(1),
    }

    def figures(chosen: Ints) -> dict[str, float]:
        said, true = (
            np.concatenate([probabilities[i] for i in chosen]),
            np.concatenate([trials[i].truths for i in chosen]),
        )
        found = {
            f"{name}_{part}": value for name, rows in counts.items() for part, value in _parts(rows[chosen]).items()
        }
        return found | {
            "average_precision": measures.average_precision(said, true),
            "calibration_error": measures.calibration_error(said, true),
        }

    draws = np.random.default_rng(0).integers(len(trials), size=(RESAMPLES, len(trials)))
    resampled = [figures(chosen) for chosen in draws]
    truths = np.concatenate([trial.truths for trial in trials])
    return {
        "articles": len(trials),
        "sentences": len(truths),
        "figures": {
            name: {"value": value, **_bounds([sample[name] for sample in resampled])}
            for name, value in figures(np.arange(len(trials))).items()
        },
        "techniques": [
            {"technique": name, "spans": int(rows[:, 3].sum()), **_parts(rows)}
            | _bounds([_parts(rows[chosen])["f1"] for chosen in draws])
            for name, rows in zip(LABELS, by_technique.swapaxes(0, 1), strict=True)
        ],
        "calibration": [
            {"sentences": count, "probability": said, "true": true}
            for count, said, true in measures.reliability(np.concatenate(probabilities), truths)
        ],
    }


def _parts(rows: measures.Numbers) -> dict[str, float]:
    return dict(zip(_PARTS, measures.precision_recall_f1(rows.sum(0)), strict=True))


def _bounds(values: list[float]) -> dict[str, float]:
    return dict(zip(("low", "high"), np.quantile(values, [0.025, 0.975]).tolist(), strict=True))

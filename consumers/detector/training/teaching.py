"""Teachers' probabilities on unlabelled news, kept on disk so that labelling resumes and students share it."""

import os
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from consumers.detector.card import SPAN, Card
from consumers.detector.decoding import evidence, sentence_probabilities, sigmoid
from consumers.detector.detector import Detector
from consumers.detector.sentences import Document
from consumers.detector.training.examples import Example, Targets
from storage.hashing import digest
from storage.progress import Progress

ARTICLES_IN_FILE = 128


def label(
    documents: Sequence[Document],
    teachers: Sequence[Detector],
    votes: int,
    cache: Path,
    progress: Progress,
) -> list[Example]:
    """The teachers take turns, `votes` of them for each article: a student learns their average all the same."""
    cache.mkdir(parents=True, exist_ok=True)
    shards = []
    for number, start in enumerate(range(0, len(documents), ARTICLES_IN_FILE)):
        part = documents[start : start + ARTICLES_IN_FILE]
        panel = random.Random(number).sample(teachers, min(votes, len(teachers)))
        name = digest(*(teacher.name for teacher in panel), *(f"{d.sentences}{d.plain}" for d in part))
        shards.append((cache / f"{name}.npz", part, panel))
    # In an order of its own, so that runs that share the cache share the work.
    for done, (path, part, panel) in enumerate(random.Random().sample(shards, len(shards))):
        progress("Labelling", done, len(shards))
        if not path.exists():
            _write(path, _average([opinions(teacher, part, teacher.card) for teacher in panel]))
    return [example for path, part, _ in shards for example in _read(path, part)]


def opinions(teacher: Detector, documents: Sequence[Document], card: Card) -> list[Example]:
    """The card says how its outputs become a sentence's probability."""
    examples = []
    for document, tokens, logits in teacher.logits(documents):
        verdicts = sentence_probabilities(card, evidence(tokens, logits))
        cuts = np.concatenate([[0], tokens.starts[1:]])
        examples.append(
            Example(document, verdicts.astype(np.float16), cuts, sigmoid(logits[:, SPAN:]).astype(np.float16))
        )
    return examples


def _average(panel: list[list[Example]]) -> list[Example]:
    """On the first teacher's tokens."""
    averages = []
    for votes in zip(*panel, strict=True):
        cuts = votes[0].cuts
        targets = [one.targets[np.searchsorted(one.cuts, cuts, side="right") - 1] for one in votes]
        verdicts = [one.verdicts for one in votes]
        averages.append(Example(votes[0].document, _mean(verdicts), cuts, _mean(targets)))
    return averages


def _mean(arrays: list[Targets]) -> Targets:
    return np.asarray(np.mean(arrays, axis=0, dtype=np.float32), np.float16)


def _write(path: Path, examples: list[Example]) -> None:
    partial = path.with_suffix(f".{os.getpid()}.npz")
    np.savez(
        partial,
        stretches=[len(example.cuts) for example in examples],
        verdicts=np.concatenate([example.verdicts for example in examples]),
        cuts=np.concatenate([example.cuts for example in examples]),
        targets=np.concatenate([example.targets for example in examples]),
    )
    partial.replace(path)


def _read(path: Path, documents: Sequence[Document]) -> list[Example]:
    with np.load(path) as arrays:
        verdicts = np.split(arrays["verdicts"], np.cumsum([len(document.sentences) for document in documents])[:-1])
        cuts, targets = (np.split(arrays[name], np.cumsum(arrays["stretches"])[:-1]) for name in ("cuts", "targets"))
    return [Example(*parts) for parts in zip(documents, verdicts, cuts, targets, strict=True)]

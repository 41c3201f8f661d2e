"""Narrows a sentence's spans to the short phrases that carry their charge. Long rewordings lose facts."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from consumers.detector.decoding import evidence, sentence_probabilities, sigmoid
from consumers.detector.detector import Detector
from consumers.detector.ranges import Range, covered
from consumers.detector.windows import Ints
from consumers.rewriter.tasks import Task
from consumers.rewriter.words import WORD

# The techniques that lie in single words. The others lie in what is claimed, which a rewrite must keep.
WORDING = ("Loaded_Language", "Name_Calling,Labeling", "Exaggeration,Minimisation")
MOST_PHRASES = 5
MOST_WORDS = 4
BESIDE_PEAK = 0.6  # a word joins a phrase if it has this share of the strength of the phrase's strongest
LONGEST_SENTENCE = 1_000  # characters


def read(detector: Detector, tasks: Sequence[Task], weakest: float) -> Iterator[tuple[float, list[Range]]]:
    """Each sentence's probability, with the same context as its rewrites will have, and its phrases."""
    card, documents = detector.card, [task.document(task.text) for task in tasks]
    columns = [card.labels.index(name) for name in WORDING]
    for task, (document, tokens, logits) in zip(tasks, detector.logits(documents), strict=True):
        own, (start, _) = slice(tokens.bounds[-2], None), document.sentences[-1]
        strengths = sigmoid(logits[own, columns].max(axis=1))
        fits = len(task.text) <= LONGEST_SENTENCE
        found = _phrases(task, tokens.starts[own] - start, tokens.ends[own] - start, strengths, weakest) if fits else []
        yield float(sentence_probabilities(card, evidence(tokens, logits))[-1]), found


def why_none(task: Task) -> str:
    if len(task.text) > LONGEST_SENTENCE:
        return "the sentence is too long"
    if all(covered(task.quotations, start, end) for start, end in task.spans):
        return "the flagged words are quoted"
    return "none of its flagged words can go without changing what is said"


def _phrases(task: Task, starts: Ints, ends: Ints, of_tokens: NDArray[np.float64], weakest: float) -> list[Range]:
    """In order, inside the spans and outside the quotations."""
    sentence, spans, quotations = task.text, task.spans, task.quotations
    words = [word.span() for word in WORD.finditer(sentence)]
    strengths = np.array(
        [
            of_tokens[(starts < end) & (start < ends)].max(initial=0)
            if sentence[start].isalnum() and covered(spans, start, end) and not covered(quotations, start, end)
            else 0.0
            for start, end in words
        ]
    )
    for at in range(1, len(words) - 1):  # a list of adjectives is one phrase
        if sentence[slice(*words[at])] == ",":
            strengths[at] = 0.99 * min(strengths[at - 1], strengths[at + 1])
    found: list[Range] = []
    while len(found) < MOST_PHRASES and strengths.max(initial=0) > weakest:
        first = last = int(strengths.argmax())
        enough = BESIDE_PEAK * strengths[first]
        while last - first + 1 < MOST_WORDS:
            before, after = (strengths[at] if 0 <= at < len(words) else 0 for at in (first - 1, last + 1))
            if max(before, after) < enough:
                break
            first, last = (first - 1, last) if before > after else (first, last + 1)
        found.append((words[first][0], words[last][1]))
        # Each phrase is reworded with the others as they were, so they mustn't lean on each other.
        strengths[max(first - 2, 0) : last + 3] = 0
    return sorted(found)

"""From a document's token logits to its sentences' probabilities and spans."""

import re

import numpy as np
from numpy.typing import NDArray

from consumers.detector.card import FIRST_TECHNIQUE, SENTENCE, SPAN, Card
from consumers.detector.ranges import Range, around, covered
from consumers.detector.sentences import Document
from consumers.detector.windows import Floats, Tokens
from storage.records import Sentence, Span

Run = tuple[slice, Range]  # its tokens and its characters

DIGITS = 4
FAINT = 0.7  # of the strongest token in the sentence; on dev, this tells quotes from own voice best
EDGE = 0.6  # a run that passes the threshold reaches out to the tokens with this share of it
LONG = 48  # tokens; a longer sentence is no likelier to hold a technique for that
_WORD = re.compile(r"[^\W_]")


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.asarray(0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2))


def evidence(tokens: Tokens, logits: Floats) -> NDArray[np.float64]:
    """A row for each sentence: its mean sentence logit, its highest span logit, and the logarithm of its length."""
    counts = np.diff(tokens.bounds)
    rows = np.full((len(counts), 3), (-20.0, -20.0, 0.0))  # one that has no tokens can't be flagged
    if (real := counts > 0).any():
        starts = np.array(tokens.bounds[:-1])[real]
        rows[real, 0] = np.add.reduceat(logits[:, SENTENCE], starts, dtype=np.float64) / counts[real]
        rows[real, 1] = np.maximum.reduceat(logits[:, SPAN], starts)
        rows[real, 2] = np.log(np.minimum(counts[real], LONG) + 1)
    return rows


def sentence_probabilities(card: Card, rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rounded before any threshold, so that a flag can be checked against the probability that is stored."""
    return sigmoid(rows @ (card.scale, card.peak_scale, card.length_scale) + card.shift).round(DIGITS)


def decode(document: Document, tokens: Tokens, logits: Floats, card: Card, *, balanced: bool) -> list[Sentence]:
    probabilities = sentence_probabilities(card, evidence(tokens, logits)).tolist()
    threshold = card.balanced_threshold if balanced else card.sentence_threshold
    in_span = sigmoid(logits[:, SPAN])
    sentences = []
    for index, ((start, end), probability) in enumerate(zip(document.sentences, probabilities, strict=True)):
        flagged = probability > threshold
        found = runs(document, tokens, index, in_span, card.span_threshold) if flagged or balanced else []
        if flagged and not balanced:
            found = _telling(document, tokens, found or _strongest(document, tokens, index, in_span), in_span)
        spans = tuple(
            Span(
                *characters,
                technique=card.techniques[logits[run, FIRST_TECHNIQUE:].mean(axis=0).argmax()],
                probability=round(float(in_span[run].mean()), DIGITS),
            )
            for run, characters in found
        )
        sentences.append(Sentence(start, end, probability, flagged, _is_quoted(document, start, end, spans), spans))
    return sentences


def runs(
    document: Document,
    tokens: Tokens,
    index: int,
    probabilities: NDArray[np.float64],
    threshold: float,
    edge: float = EDGE,
) -> list[Run]:
    """A sentence's runs of tokens that peak over the threshold, bridging gaps of one, as tokens and as whole words."""
    first, last = tokens.bounds[index : index + 2]
    passing = (first + np.flatnonzero(probabilities[first:last] > edge * threshold)).tolist()
    groups: list[list[int]] = []
    for token in passing:
        if groups and token - groups[-1][1] <= 2:
            groups[-1][1] = token
        else:
            groups.append([token, token])
    found: list[Run] = []
    for low, high in (group for group in groups if probabilities[group[0] : group[1] + 1].max() > threshold):
        start, end = _whole_words(document, index, int(tokens.starts[low]), int(tokens.ends[high]))
        if found and start < found[-1][1][1]:  # two runs in one word
            earlier, (start, _) = found.pop()
            low = earlier.start
        if _WORD.search(document.plain, start, end):
            found.append((slice(low, high + 1), (start, end)))
    return found


def _telling(document: Document, tokens: Tokens, found: list[Run], probabilities: NDArray[np.float64]) -> list[Run]:
    """The runs that explain a flag. A faint one, or a word spilt over a quotation mark, would count as own voice."""
    peaks = [run.start + int(probabilities[run].argmax()) for run, _ in found]
    faint = FAINT * probabilities[peaks].max()
    kept = []
    for (run, (start, end)), peak in zip(found, peaks, strict=True):
        if probabilities[peak] >= faint:
            low, high = around(document.quotations, int(tokens.ends[peak]) - 1) or (start, end)
            inside = max(start, low), min(end, high)
            kept.append((run, inside if _WORD.search(document.plain, *inside) else (start, end)))
    return kept


def _strongest(document: Document, tokens: Tokens, index: int, probabilities: NDArray[np.float64]) -> list[Run]:
    """The words around a sentence's strongest token: those that come near it in strength."""
    first, last = tokens.bounds[index : index + 2]
    for token in (first + np.argsort(-probabilities[first:last])).tolist():
        if _WORD.search(document.plain, tokens.starts[token], tokens.ends[token]):
            near = runs(document, tokens, index, probabilities, 0.8 * probabilities[token] - 1e-12, edge=1)
            return [(run, characters) for run, characters in near if run.start <= token < run.stop]
    return [(slice(first, last), document.sentences[index])]


def _whole_words(document: Document, index: int, start: int, end: int) -> Range:
    text, (low, high) = document.plain, document.sentences[index]
    while start < end and text[start].isspace():
        start += 1
    while end > start and text[end - 1].isspace():
        end -= 1
    while low < start < end and _inside_word(text, start):
        start -= 1
    while start < end < high and _inside_word(text, end):
        end += 1
    return start, end


def _inside_word(text: str, at: int) -> bool:
    """Whether the gap before `at` lies between letters, or beside the apostrophe of a word like "don't"."""
    pair = text[at - 1 : at + 1]
    if pair[0] == "'":
        pair = text[max(at - 2, 0)] + pair[1]
    elif pair[1] == "'":
        pair = pair[0] + (text[at + 1 : at + 2] or " ")
    return pair.isalnum()


def _is_quoted(document: Document, start: int, end: int, spans: tuple[Span, ...]) -> bool:
    if not spans:
        return 2 * covered(document.quotations, start, end) > end - start
    return all(covered(document.quotations, span.start, span.end) == span.end - span.start for span in spans)

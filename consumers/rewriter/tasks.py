"""A flagged sentence, as the rewriter takes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from consumers.detector.quotes import straighten
from consumers.detector.ranges import Range
from consumers.detector.sentences import Document
from storage.records import Sentence

LONGEST_TITLE = 200  # characters that are context


class Gap(NamedTuple):
    """A sentence, cut at one span."""

    left: str
    span: str
    right: str


@dataclass(frozen=True, slots=True)
class Task:
    """Its offsets count into `text`."""

    title: str  # empty for the title itself
    text: str
    spans: Sequence[Range]
    quotations: Sequence[Range]

    def gap(self, start: int, end: int) -> Gap:
        plain = straighten(self.text)
        return Gap(plain[:start], plain[start:end], plain[end:])

    def document(self, text: str) -> Document:
        """For the detector: a wording of this sentence, under its title."""
        whole = f"{self.title}\n{text}" if self.title else text
        title = [(0, len(self.title))] if self.title else []
        return Document(straighten(whole), [*title, (len(whole) - len(text), len(whole))], quotations=[])


def tasks_of(text: str, document: Document, sentences: Sequence[Sentence]) -> Iterator[tuple[int, Task]]:
    """Each with its sentence's position."""
    title = document.plain[slice(*document.sentences[0])][:LONGEST_TITLE]
    for position, sentence in enumerate(sentences):
        if sentence.flagged:
            start, end = sentence.start, sentence.end
            spans = [(span.start - start, span.end - start) for span in sentence.spans]
            quotations = [
                (first - start, last - start) for first, last in document.quotations if first < end and start < last
            ]
            yield position, Task(title if position else "", text[start:end], spans, quotations)

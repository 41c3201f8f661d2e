"""Excerpts of the news. Where labelling all of it is too slow, many short pieces teach more than a few whole."""

from collections.abc import Sequence
from random import Random

from consumers.detector.sentences import Document
from storage.hashing import digest


def excerpts(documents: Sequence[Document], count: int | None, sentences: int | None) -> list[Document]:
    """A larger count gives the same excerpts and then more, so labels that were kept are used again."""
    chosen = sorted(documents, key=lambda document: digest(document.plain))[:count]
    return [_excerpt(document, sentences) for document in chosen] if sentences else chosen


def _excerpt(document: Document, sentences: int) -> Document:
    title, *body = (document.plain[start:end] for start, end in document.sentences)
    first = Random(title).randint(0, max(0, len(body) - sentences))
    return of_lines([title, *body[first : first + sentences]])


def of_lines(lines: Sequence[str]) -> Document:
    """The lines are sentences that have been made plain already."""
    ranges, at = [], 0
    for line in lines:
        ranges.append((at, at + len(line)))
        at += len(line) + 1
    return Document("\n".join(lines), ranges, quotations=[])

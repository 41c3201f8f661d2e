"""Scores texts without storing them, for the command, the site and the Python API."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from typing import TYPE_CHECKING, Self

from consumers.detector.detector import Detector
from consumers.detector.language import require_english
from consumers.detector.sentences import Document, split
from storage.batches import batched
from storage.exported import record
from storage.records import Record

if TYPE_CHECKING:
    from consumers.rewriter.rewriter import Rewriter

REWRITTEN_AT_ONCE = 32


@dataclass(frozen=True, slots=True)
class Text:
    source: str
    text: str
    title: str
    document: Document
    url: str | None = None
    published: str | None = None

    @classmethod
    def of(cls, source: str, text: str, *, lines: bool = False, titled: bool = True) -> Self:
        """Raises `BadInput` for one that can't be scored."""
        document = split(text, lines=lines, titled=titled)
        require_english(text)
        return cls(source, text, text[slice(*document.sentences[0])] if titled else "", document)


def records(
    detector: Detector, texts: Iterable[Text], *, balanced: bool = False, rewriter: "Rewriter | None" = None
) -> Iterator[Record]:
    texts, ahead = tee(texts)
    scored = zip(texts, detector.score((one.document for one in ahead), balanced=balanced), strict=True)
    for batch in batched(scored, REWRITTEN_AT_ONCE if rewriter else 1):
        rewritten = rewriter.articles([(one.text, one.document, its) for one, its in batch]) if rewriter else [None]
        for (one, sentences), rewrites in zip(batch, rewritten, strict=True):
            known = {"url": one.url, "published": one.published}
            yield record(one.source, one.title, detector.name, one.text, sentences, rewrites) | known

"""An article as users get it: its record, and that record as the rows of a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from storage.records import Record, Rewrite, Sentence

_OF_ARTICLE = ("source", "url", "outlet", "title", "published", "model")
SENTENCE_COLUMNS = (
    *_OF_ARTICLE,
    *("position", "text", "start", "end", "probability", "flagged", "quoted", "techniques", "marked", "rewrite"),
)
STORED_SENTENCE_COLUMNS = (*SENTENCE_COLUMNS, "article_id")
ARTICLE_COLUMNS = (
    *("url", "outlet", "group", "title", "published", "published_source", "section", "authors", "opinion"),
    *("syndicated", "story", "feed", "model", "sentences", "flagged", "reason", "text", "id"),
)
_NOT_REQUESTED, _NOT_FLAGGED = Rewrite(None, "not requested"), Rewrite(None, "not flagged")


def record(
    source: str,
    title: str,
    model: str | None,
    text: str,
    sentences: Sequence[Sentence],
    rewrites: Mapping[int, Rewrite] | None = None,
) -> Record:
    """An article as `score` and `export` print it. `rewrites` are by position, where they were asked for."""
    usual = {True: _NOT_REQUESTED, False: _NOT_REQUESTED if rewrites is None else _NOT_FLAGGED}
    suggested = [(rewrites or {}).get(at, usual[sentence.flagged]) for at, sentence in enumerate(sentences)]
    return {
        "source": source,
        "url": None,
        "outlet": None,
        "title": title,
        "earlier_titles": [],
        "published": None,
        "model": model,
        "text": text,
        "sentences": [
            {
                "text": text[sentence.start : sentence.end],
                "start": sentence.start,
                "end": sentence.end,
                "probability": sentence.probability,
                "flagged": sentence.flagged,
                "quoted": sentence.quoted,
                "spans": [
                    {"start": span.start, "end": span.end, "technique": span.technique, "probability": span.probability}
                    for span in sentence.spans
                ],
                "rewrite": rewrite.text,
                "rewrite_reason": rewrite.reason,
            }
            for sentence, rewrite in zip(sentences, suggested, strict=True)
        ],
    }


def sentence_rows(article: Mapping[str, Any]) -> Iterator[Record]:
    """A row for each sentence of a record, as `export sentences` prints it."""
    shared = {name: article[name] for name in _OF_ARTICLE}
    for position, sentence in enumerate(article["sentences"]):
        techniques = [span["technique"] for span in sentence["spans"]]
        marked = [article["text"][span["start"] : span["end"]] for span in sentence["spans"]]
        place = {"article_id": article.get("id"), "position": position}
        yield shared | place | sentence | {"techniques": techniques, "marked": marked}


def with_counts(article: Mapping[str, Any]) -> Record:
    sentences = article["sentences"]
    return {**article, "sentences": len(sentences), "flagged": sum(sentence["flagged"] for sentence in sentences)}


def all_sentence_rows(articles: Iterable[Mapping[str, Any]]) -> Iterator[Record]:
    return chain.from_iterable(map(sentence_rows, articles))

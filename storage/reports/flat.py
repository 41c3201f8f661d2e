"""An article's record as the rows of a table."""

from collections.abc import Iterator, Mapping
from typing import Any

from storage.records import Record


def sentence_rows(article: Mapping[str, Any]) -> Iterator[Record]:
    """A row for each sentence of a record, as `export sentences` prints it."""
    shared = {name: article[name] for name in ("source", "url", "outlet", "title", "published", "model")}
    for position, sentence in enumerate(article["sentences"]):
        techniques = [span["technique"] for span in sentence["spans"]]
        marked = [article["text"][span["start"] : span["end"]] for span in sentence["spans"]]
        place = {"article_id": article.get("id"), "position": position}
        yield shared | place | sentence | {"techniques": techniques, "marked": marked}


def with_counts(article: Mapping[str, Any]) -> Record:
    sentences = article["sentences"]
    return {**article, "sentences": len(sentences), "flagged": sum(sentence["flagged"] for sentence in sentences)}

"""Rows for programs, on stdout, as they come."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from monitor.cli.options import Format

Row = Mapping[str, Any]

_OF_ARTICLE = ("source", "url", "outlet", "title", "published", "model")
SENTENCE_COLUMNS = (
    *_OF_ARTICLE,
    "position",
    "text",
    "start",
    "end",
    "probability",
    "flagged",
    "quoted",
    "techniques",
    "marked",
)
ARTICLE_COLUMNS = (
    *("url", "outlet", "group", "title", "published", "published_source", "section", "authors", "opinion"),
    *("syndicated", "story", "feed", "model", "sentences", "flagged", "reason", "text"),
)


def write(rows: Iterable[Row], form: Format, columns: Sequence[str]) -> None:
    """CSV has only `columns`; JSON has every field."""
    if form is Format.csv:
        from monitor.files.tables import write_rows

        write_rows(({name: _cell(row[name]) for name in columns} for row in rows), columns, sys.stdout)
        return
    # ASCII only, since some readers take U+2028 and its like for the end of a line.
    lines = (json.dumps(row, default=datetime.isoformat) for row in rows)
    if form is Format.jsonl:
        sys.stdout.writelines(line + "\n" for line in lines)
    else:
        sys.stdout.write("[" + next(lines, ""))
        sys.stdout.writelines(",\n" + line for line in lines)
        sys.stdout.write("]\n")
    sys.stdout.flush()


def sentence_rows(records: Iterable[Row]) -> Iterator[Row]:
    for record in records:
        article = {name: record[name] for name in _OF_ARTICLE}
        for position, sentence in enumerate(record["sentences"]):
            techniques = [span["technique"] for span in sentence["spans"]]
            marked = [record["text"][span["start"] : span["end"]] for span in sentence["spans"]]
            yield article | {"position": position} | sentence | {"techniques": techniques, "marked": marked}


def with_counts(record: Row) -> Row:
    sentences = record["sentences"]
    return {**record, "sentences": len(sentences), "flagged": sum(sentence["flagged"] for sentence in sentences)}


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)  # so that a spreadsheet can add the column up
    return "; ".join(value) if isinstance(value, list) else value

"""Rows for programs, on stdout, as they come."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from monitor.cli.options import Format
from storage.records import Record
from storage.reports import flat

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
    "rewrite",
)
STORED_SENTENCE_COLUMNS = (*SENTENCE_COLUMNS, "article_id")
SIDE_COLUMNS = ("articles", "sentences", "flagged", "rate", "low", "high", "own_voice_rate", "unscored")
ARTICLE_COLUMNS = (
    *("url", "outlet", "group", "title", "published", "published_source", "section", "authors", "opinion"),
    *("syndicated", "story", "feed", "model", "sentences", "flagged", "reason", "text", "id"),
)


def write(rows: Iterable[Row], form: Format, columns: Sequence[str]) -> None:
    """CSV has only `columns`; JSON has every field."""
    if form is Format.csv:
        from monitor.files.csv_rows import write_rows

        write_rows(rows, columns, sys.stdout)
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


def sentence_rows(records: Iterable[Row]) -> Iterator[Record]:
    return chain.from_iterable(map(flat.sentence_rows, records))

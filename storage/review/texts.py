"""Articles as they were when a sentence of theirs was put to a person."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256

from sqlalchemy import Connection

from storage.batches import batched
from storage.database import upsert
from storage.records import Record
from storage.reports import exporting
from storage.reports.filters import Filters
from storage.reports.selection import Selection
from storage.tables.reviewing import texts

# No digit and no vowel, so that a spreadsheet finds no number, date or word in an id.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_ID_LENGTH = 12


def id_from(*parts: object) -> str:
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in sha256(json.dumps(parts).encode()).digest()[:_ID_LENGTH])


def id_of(record: Record) -> str:
    return id_from(record["id"], record["title"], _sentences(record))


def keep(connection: Connection, article_ids: Sequence[str]) -> Iterator[tuple[str, Record]]:
    """Gives each one's id among the kept texts, and its record."""
    everything = Selection(connection, Filters())
    for ids in batched(article_ids, exporting.AT_A_TIME):
        records = {id_of(record): record for record in exporting.records(connection, everything, ids)}
        kept = [
            {"id": text_id, "article_id": record["id"], "title": record["title"], "sentences": _sentences(record)}
            for text_id, record in records.items()
        ]
        connection.execute(upsert(connection, texts).on_conflict_do_nothing(), kept)
        yield from records.items()


def on_one_line(sentence: str) -> str:
    return " ".join(sentence.split())


def _sentences(record: Record) -> list[str]:
    return [on_one_line(sentence["text"]) for sentence in record["sentences"]]

"""A sample's file, once a person has filled in its labels."""

import re
from collections.abc import Mapping
from pathlib import Path

from monitor.files.csv_rows import Row, read_rows
from monitor.files.lines import read_lines
from storage.errors import BadInput

_COLUMNS = {"id": (), "label": (), "text": ()}
_LABELS = {True: re.compile(r"1([.,]0+)?|y|yes|true", re.I), False: re.compile(r"0([.,]0+)?|n|no|false", re.I)}


def read_labels(path: Path, drawn: Mapping[str, str]) -> tuple[dict[str, bool], list[BadInput]]:
    """The labels by id, and what is wrong with each bad row. `drawn` has every known id's sentence."""
    labels: dict[str, bool] = {}
    problems, known = [], {_letters(text) for text in drawn.values()} - {""}
    for row in read_rows(read_lines(path), str(path), _COLUMNS, ("id", "label")):
        try:
            if isinstance(row, BadInput):
                raise row
            if not (row.cells["id"] or row.cells["label"]):
                continue
            id, label = _id(row, drawn, known), _label(row)
            if label is not None and labels.setdefault(id, label) != label:
                raise BadInput(f"{row.where}: an earlier row gives {id} the other label")
        except BadInput as problem:
            problems.append(problem)
    return labels, problems


def _id(row: Row, drawn: Mapping[str, str], known: set[str]) -> str:
    if (id := row.cells["id"].lower()) not in drawn:
        raise BadInput(f"{row.where}: no sample in this database has the id {row.cells['id'][:40]!r}")
    # A text that was edited or badly encoded is harmless, and another id's is not.
    if (text := _letters(row.cells.get("text", ""))) in known and text != _letters(drawn[id]):
        raise BadInput(f"{row.where}: this text belongs to another id than {id}; was one column sorted by itself?")
    return id


def _label(row: Row) -> bool | None:
    if not (cell := row.cells["label"]):
        return None
    for label, spelling in _LABELS.items():
        if spelling.fullmatch(cell):
            return label
    raise BadInput(f"{row.where}: the label {cell[:40]!r} is none of 1, 0, yes, no, true, false or blank")


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())

"""CSV that is safe to open in a spreadsheet, and CSV as spreadsheets save it."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from typing import TextIO

from storage.errors import BadInput

# Each column's name, and the other headers that mean it, best first.
Columns = Mapping[str, Sequence[str]]

_DELIMITERS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 50
# Text that already looks guarded is guarded again, so that reading it back gives the same text.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")

_QUOTED = re.compile(r'"(?:[^"]|"")*+" *')

csv.field_size_limit(2**31 - 1)  # a cell can hold a whole article


@dataclass(frozen=True, slots=True)
class Row:
    where: str  # "a.csv, row 7"
    cells: Mapping[str, str]  # by column; only the columns that the file has


class NoHeader(BadInput):
    """No line names the required columns."""


def write_rows(rows: Iterable[Mapping[str, object]], columns: Sequence[str], out: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers are left alone."""
    writer = csv.writer(out)
    writer.writerow(columns)
    writer.writerows([_guarded(row.get(column)) for column in columns] for row in rows)


def read_rows(lines: Iterable[str], name: str, columns: Columns, required: Sequence[str]) -> Iterator[Row | BadInput]:
    """The rows under the first line that names the required columns. A bad row doesn't stop the others."""
    lines = iter(lines)
    header_row, delimiter, header = _find_header(lines, name, columns, required)
    places = match_columns(header, columns)
    for column, place in places.items():
        if [_key(cell) for cell in header].count(_key(header[place])) > 1:
            raise BadInput(f"{name}, row {header_row}: two columns are called {column}; rename one")
    for number, line in enumerate(lines, header_row + 1):
        where = f"{name}, row {number}"
        reader = csv.reader(chain([line], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = [cell.strip() for cell in _unquoted(line, delimiter, len(header)) or next(reader)]
        except csv.Error:
            yield BadInput(f'{where}: a quotation mark is not closed, or one inside a cell is not doubled ("")')
            continue
        if any(cells[len(header) :]):
            yield BadInput(f"{where}: {len(cells)} cells under {len(header)} headers; quote cells with {delimiter!r}")
        elif any(cells) and cells != header:
            cells += [""] * (len(header) - len(cells))
            yield Row(where, {column: _unguarded(cells[place]) for column, place in places.items()})


def match_columns(header: Sequence[str], columns: Columns) -> dict[str, int]:
    """Where each column is in the header, whatever its letter case, spaces and punctuation."""
    keys = [_key(cell) for cell in header]
    places: dict[str, int] = {}
    for column, other_names in columns.items():
        for key in map(_key, (column, *other_names)):
            if key in keys:
                places.setdefault(column, keys.index(key))
    return places


def _unquoted(line: str, delimiter: str, width: int) -> list[str] | None:
    """Some programs write tab-separated cells as they are. A mark that can't be quoting shows that."""
    *cells, last = line.rstrip("\r\n").split("\t")
    if delimiter != "\t" or len(cells) + 1 != width:
        return None
    closed = [*cells, last if last.count('"') % 2 == 0 else f'{last}"']  # the last may run on over more lines
    return [*cells, last] if any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in closed) else None


def _find_header(
    lines: Iterator[str], name: str, columns: Columns, required: Sequence[str]
) -> tuple[int, str, list[str]]:
    fewest_missing = list(required)
    for number, line in enumerate(islice(lines, _MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in _DELIMITERS:
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            found = match_columns(header, columns)
            missing = [column for column in required if column not in found]
            if not missing:
                return number, delimiter, header
            fewest_missing = min(fewest_missing, missing, key=len)
    raise NoHeader(f"{name}: no column is called {' or '.join(fewest_missing)}; the header names {', '.join(columns)}")


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).lower()


def _guarded(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bool):
        return int(value)  # so that a spreadsheet can add the column up
    if isinstance(value, list):
        return _guarded("; ".join(value))
    return value.isoformat() if isinstance(value, date) else value


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

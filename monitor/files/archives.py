"""Archives of articles: JSON Lines, a JSON array or CSV, plain or gzipped."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import chain, count, islice
from pathlib import Path
from reprlib import Repr
from urllib.parse import urlsplit

from monitor.files.csv_rows import Row, match_columns, read_rows
from monitor.files.lines import read_lines, whole
from monitor.text.dates import DateOrder, parse_date
from monitor.text.plain import plain_line, web_address, without_controls
from storage.errors import BadInput

_COLUMNS = {
    "url": ("link", "article_url", "address"),
    "outlet": ("source", "publisher", "publication"),
    "title": ("headline",),
    "published": ("published_at", "published_date", "publish_date", "publication_date", "pubdate", "date"),
    "text": ("body", "content", "article_text", "full_text"),
    "authors": ("author", "byline"),
    "section": ("category",),
}
_REQUIRED = ("url", "text")

_LINES_TO_TELL_FORMAT = 10
_JSON_DOCUMENT = re.compile(r"\s*(?:\[\s*[{\]]|\{ *[\r\n])")
_JSON_LINE = re.compile(r'\s*\{\s*"[^"]')  # inside a CSV cell, the quotation mark would be doubled
_NOT_SPACE = re.compile(r"\S")

# What databases and data frames write for an empty date.
_NO_DATE = re.compile(r"|-|n/?a|#n/a|na[nt]|null|none|\\N|-?000[01]-\d\d-\d\d.*|1970-01-01([T ][0:.+Z]+)?", re.I)
_SERIAL_DATE = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # 1954 to 2091
_SERIAL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)

_brief = Repr()
_brief.maxstring = 80


@dataclass(frozen=True, slots=True)
class ArchiveRow:
    where: str  # "a.csv, row 7"
    url: str
    outlet: str
    title: str
    text: str
    published: datetime | None
    authors: tuple[str, ...]
    section: str | None


def read_archive(path: Path, date_order: DateOrder | None = None) -> Iterator[ArchiveRow | BadInput]:
    """Yields each article, or what is wrong with its row. Raises BadInput if the file can't be read."""
    # Finding the order takes a second pass over the file, so it waits for a date that needs it.
    order = cache(lambda: date_order or _order_of_dates(path))
    for row in _rows(path):
        try:
            yield _article(row, order) if isinstance(row, Row) else row
        except BadInput as error:
            yield error


def _rows(path: Path) -> Iterator[Row | BadInput]:
    lines = read_lines(path)
    start = list(islice(lines, _LINES_TO_TELL_FORMAT))
    lines = chain(start, lines)
    if _JSON_DOCUMENT.match("".join(start)):
        return _json_document_rows(whole(lines, path), path)
    if any(map(_JSON_LINE.match, start)):
        return (_json_line_row(line, f"{path}, row {n}") for n, line in enumerate(lines, 1) if line.strip())
    if not start:
        raise BadInput(f"{path}: the file is empty")
    return read_rows(lines, str(path), _COLUMNS, _REQUIRED)


def _json_document_rows(text: str, path: Path) -> Iterator[Row | BadInput]:
    """An array, or indented objects one after another, as jq prints them."""
    decoder = json.JSONDecoder(strict=False)
    numbers, end = count(1), 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path}: not valid JSON ({error})") from None
        for record in value if isinstance(value, list) else [value]:
            yield _json_row(record, f"{path}, row {next(numbers)}")


def _json_line_row(line: str, where: str) -> Row | BadInput:
    try:
        return _json_row(json.loads(line, strict=False), where)
    except (ValueError, RecursionError):
        return BadInput(f"{where}: not valid JSON: {_brief.repr(line.strip())}")


def _json_row(record: object, where: str) -> Row | BadInput:
    if not isinstance(record, dict):
        return BadInput(f"{where}: {_brief.repr(record)} is not an object with url and text")
    values = list(record.values())
    cells = {}
    for column, place in match_columns(list(record), _COLUMNS).items():
        value = values[place]
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = ("\n\n" if column == "text" else "; ").join(value)
        if isinstance(value, dict | list | bool):
            return BadInput(f"{where}: {column} is {_brief.repr(value)}, which is not text")
        cells[column] = "" if value is None or value != value else str(value).strip()  # pandas writes NaN
    if missing := [column for column in _REQUIRED if column not in cells]:
        return BadInput(f"{where}: no field is called {' or '.join(missing)}")
    return Row(where, cells)


def _article(row: Row, order: Callable[[], DateOrder | None]) -> ArchiveRow:
    cells = row.cells
    if not (url := web_address(cells["url"])):
        raise BadInput(f"{row.where}: url is {_brief.repr(cells['url'])}, which is not an http or https address")
    return ArchiveRow(
        where=row.where,
        url=url,
        outlet=plain_line(cells.get("outlet", "")) or urlsplit(url).hostname or "",
        title=plain_line(cells.get("title", "")),
        text=re.sub(r"\r\n?", "\n", without_controls(cells["text"])),
        published=_published(row, order),
        authors=_authors(plain_line(cells.get("authors", ""))),
        section=plain_line(cells.get("section", "")) or None,
    )


def _authors(names: str) -> tuple[str, ...]:
    # Where semicolons part the names, a comma is part of one: "Doe, Jane; Roe, Sam".
    return tuple(filter(None, map(str.strip, names.split(";" if ";" in names else ","))))


def _published(row: Row, order: Callable[[], DateOrder | None]) -> datetime | None:
    text = row.cells.get("published", "")
    if _NO_DATE.fullmatch(text):
        return None
    if _SERIAL_DATE.fullmatch(text):
        return _SERIAL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    day_first, month_first = parse_date(text, "dmy"), parse_date(text, "mdy")
    moment = day_first if day_first == month_first else parse_date(text, order())
    if moment:
        return moment
    if not (day_first or month_first):
        problem = "is not a date that can be read; write it like 2024-03-08 or 2024-03-08T14:30+01:00"
    elif order():
        problem = f"is not a date in the order {order()}; correct it or pass another --date-order"
    else:
        problem = "may have the day or the month first; pass --date-order dmy or --date-order mdy"
    raise BadInput(f"{row.where}: published {_brief.repr(text)} {problem}")


def _order_of_dates(path: Path) -> DateOrder | None:
    """The order of the dates that can be read only one way, if they agree."""
    if not path.is_file():  # a pipe can't be read twice
        return None
    orders: set[DateOrder] = set()
    for row in _rows(path):
        text = row.cells.get("published", "") if isinstance(row, Row) else ""
        day_first, month_first = parse_date(text, "dmy"), parse_date(text, "mdy")
        if (day_first is None) != (month_first is None) and parse_date(text):
            orders.add("dmy" if day_first else "mdy")
    return orders.pop() if len(orders) == 1 else None

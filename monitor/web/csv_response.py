"""A table as a CSV file that streams."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from fastapi.responses import StreamingResponse

from monitor.files.csv_rows import write_rows
from storage.batches import batched

Row = Mapping[str, Any]
_ROWS_IN_A_CHUNK = 200


def as_csv(table: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    """In chunks. The byte order mark tells Excel that it is UTF-8."""
    write_rows([], columns, header := io.StringIO())
    yield "\ufeff" + header.getvalue()
    for chunk in batched(table, _ROWS_IN_A_CHUNK):
        write_rows(chunk, columns, out := io.StringIO())
        yield out.getvalue().removeprefix(header.getvalue())


def csv_file(name: str, table: Iterable[Row], columns: Sequence[str]) -> StreamingResponse:
    chunks = as_csv(table, columns)
    start = list(islice(chunks, 2))  # so that a bad filter gives an error page, not a broken file
    headers = {"Content-Disposition": f'attachment; filename="spinmeter-{name}.csv"'}
    return StreamingResponse(chain(start, chunks), media_type="text/csv", headers=headers)

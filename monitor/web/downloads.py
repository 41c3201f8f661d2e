"""Each table and chart as CSV, under the filters of its page."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from itertools import chain, count, islice
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection

from monitor.cli.data import ARTICLE_COLUMNS, SENTENCE_COLUMNS, SIDE_COLUMNS, STORED_SENTENCE_COLUMNS
from monitor.files.csv_rows import write_rows
from monitor.web.address import Address
from monitor.web.chart_period import rates_by
from monitor.web.dependencies import Here, Pasted, Snapshot
from monitor.web.differences import differences
from monitor.web.model_figures import Measured, measured
from storage import scores
from storage.reports import flat, health, marks, pages, rows
from storage.review.corrected import CorrectedRate, Corrector, corrected_rates

router = APIRouter(include_in_schema=False)

Row = Mapping[str, Any]
RATE_COLUMNS = [field.name for field in fields(CorrectedRate)]
MOST_PHRASES = 1_000
_ROWS_IN_A_CHUNK = 200


@router.get("/rates.csv")
def rates_file(address: Here, connection: Snapshot) -> StreamingResponse:
    return csv_file("rates", map(vars, corrected_rates(connection, address.filters)), RATE_COLUMNS)


@router.get("/trend.csv")
def trend_file(address: Here, connection: Snapshot) -> StreamingResponse:
    every, found = rates_by(connection, address.filters, address.choices.every)
    return csv_file(
        f"trend-by-{every}", map(vars, Corrector(connection, address.filters).rows(found, every)), RATE_COLUMNS
    )


@router.get("/techniques.csv")
def techniques_file(address: Here, connection: Snapshot) -> StreamingResponse:
    found = marks.techniques(connection, address.filters)
    return csv_file("techniques", map(asdict, found), [field.name for field in fields(marks.Technique)])


@router.get("/phrases.csv")
def phrases_file(address: Here, connection: Snapshot) -> StreamingResponse:
    found = marks.phrases(connection, address.filters, MOST_PHRASES)
    return csv_file("phrases", map(asdict, found), [field.name for field in fields(marks.Phrase)])


@router.get("/differences.csv")
def differences_file(address: Here, connection: Snapshot) -> StreamingResponse:
    table = []
    for one in differences(connection, address.filters, address.choices.split):
        result = asdict(one.result)
        sides = {f"{side}_{name}": result[side][name] for side in ("first", "second") for name in SIDE_COLUMNS}
        table.append(result | {"first": one.first[0], "second": one.second[0], "model": one.result.first.model} | sides)
    return _small_file("differences", table)


@router.get("/articles.csv")
def articles_file(address: Here, connection: Snapshot) -> StreamingResponse:
    records = rows.stored(connection, address.filters, scored=address.choices.show != "unscored")
    return csv_file("articles", map(flat.with_counts, records), [name for name in ARTICLE_COLUMNS if name != "text"])


@router.get("/sentences.csv")
def sentences_file(address: Here, connection: Snapshot) -> StreamingResponse:
    if address.choices.phrase:
        return csv_file("sentences", _with_phrase(connection, address), STORED_SENTENCE_COLUMNS)
    every = chain.from_iterable(map(flat.sentence_rows, rows.stored(connection, address.filters)))
    chosen = (row for row in every if row["flagged"] or address.choices.show == "all")
    return csv_file("sentences", chosen, STORED_SENTENCE_COLUMNS)


@router.get("/article.csv")
def article_file(address: Here, connection: Snapshot) -> StreamingResponse:
    record = rows.one(connection, address.choices.id or "", address.filters.zone)
    if record is None:
        raise HTTPException(404, "there is no such article")
    return csv_file("article", flat.sentence_rows(record), STORED_SENTENCE_COLUMNS)


@router.post("/score.csv")
async def score_file(pasted: Pasted, text: Annotated[str, Form()] = "") -> StreamingResponse:
    return csv_file("scored", flat.sentence_rows(await pasted.score(text)), SENTENCE_COLUMNS)


@router.get("/feeds.csv")
def feeds_file(connection: Snapshot) -> StreamingResponse:
    return _small_file("feeds", health.feed_health(connection))


@router.get("/error.csv")
def error_file(connection: Snapshot) -> StreamingResponse:
    return _small_file("error", _measured(connection).measures())


@router.get("/error-by-technique.csv")
def error_by_technique_file(connection: Snapshot) -> StreamingResponse:
    return _small_file("error-by-technique", [row.model_dump() for row in _measured(connection).techniques])


def as_csv(table: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    """In chunks. The byte order mark tells Excel that it is UTF-8."""
    table = iter(table)
    write_rows([], columns, header := io.StringIO())
    yield "\ufeff" + header.getvalue()
    while chunk := list(islice(table, _ROWS_IN_A_CHUNK)):
        write_rows(chunk, columns, out := io.StringIO())
        yield out.getvalue().removeprefix(header.getvalue())


def csv_file(name: str, table: Iterable[Row], columns: Sequence[str]) -> StreamingResponse:
    chunks = as_csv(table, columns)
    start = list(islice(chunks, 2))  # so that a bad filter gives an error page, not a broken file
    headers = {"Content-Disposition": f'attachment; filename="spinmeter-{name}.csv"'}
    return StreamingResponse(chain(start, chunks), media_type="text/csv", headers=headers)


def _small_file(name: str, table: Sequence[Row]) -> StreamingResponse:
    return csv_file(name, table, list(table[0]) if table else [])


def _with_phrase(connection: Connection, address: Address) -> Iterator[Row]:
    for page in count(1):
        found = pages.sentences(connection, address.filters, page, pages.MAX_SIZE, phrase=address.choices.phrase)
        yield from found.items
        if page * found.size >= found.total:
            return


def _measured(connection: Connection) -> Measured:
    model = scores.in_force(connection)
    if found := model and measured(model):
        return found
    raise HTTPException(404, "the model in force has no measured error")

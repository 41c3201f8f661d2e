"""Each table and chart as CSV, under the filters of its page."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection

from monitor.web.chart_period import rates_by
from monitor.web.csv_response import Row, csv_file
from monitor.web.dependencies import Here, Pasted, Snapshot
from monitor.web.differences import differences
from monitor.web.model_figures import Measured, measured
from storage import exported, scores
from storage.exported import ARTICLE_COLUMNS, SENTENCE_COLUMNS, STORED_SENTENCE_COLUMNS
from storage.reports import exporting, health, marks, paging
from storage.review.corrector import RATE_COLUMNS, Corrector, corrected_rates

router = APIRouter(include_in_schema=False)

MOST_PHRASES = 1_000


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
    found = differences(connection, address.filters, address.choices.split)
    return _small_file("differences", [one.result.as_row(one.first[0], one.second[0]) for one in found])


@router.get("/articles.csv")
def articles_file(address: Here, connection: Snapshot) -> StreamingResponse:
    choices = address.choices
    records = exporting.stored(connection, address.filters, scored=choices.scored, order=choices.article_order)
    return csv_file(
        "articles", map(exported.with_counts, records), [name for name in ARTICLE_COLUMNS if name != "text"]
    )


@router.get("/sentences.csv")
def sentences_file(address: Here, connection: Snapshot) -> StreamingResponse:
    if address.choices.phrase:
        return csv_file(
            "sentences",
            paging.with_phrase(connection, address.filters, address.choices.phrase),
            STORED_SENTENCE_COLUMNS,
        )
    every = exported.all_sentence_rows(exporting.stored(connection, address.filters, order="newest"))
    chosen = (row for row in every if row["flagged"] or address.choices.show == "all")
    return csv_file("sentences", chosen, STORED_SENTENCE_COLUMNS)


@router.get("/article.csv")
def article_file(address: Here, connection: Snapshot) -> StreamingResponse:
    record = exporting.one(connection, address.choices.id or "", address.filters.zone)
    if record is None:
        raise HTTPException(404, "there is no such article")
    return csv_file("article", exported.sentence_rows(record), STORED_SENTENCE_COLUMNS)


@router.post("/score.csv")
async def score_file(pasted: Pasted, text: Annotated[str, Form()] = "") -> StreamingResponse:
    return csv_file("scored", exported.sentence_rows(await pasted.score(text)), SENTENCE_COLUMNS)


@router.get("/feeds.csv")
def feeds_file(connection: Snapshot) -> StreamingResponse:
    return _small_file("feeds", health.feed_health(connection))


@router.get("/error.csv")
def error_file(connection: Snapshot) -> StreamingResponse:
    return _small_file("error", _measured(connection).measures())


@router.get("/error-by-technique.csv")
def error_by_technique_file(connection: Snapshot) -> StreamingResponse:
    return _small_file("error-by-technique", [row.model_dump() for row in _measured(connection).techniques])


def _small_file(name: str, table: Sequence[Row]) -> StreamingResponse:
    return csv_file(name, table, list(table[0]) if table else [])


def _measured(connection: Connection) -> Measured:
    model = scores.in_force(connection)
    if found := model and measured(model):
        return found
    raise HTTPException(404, "the model in force has no measured error")

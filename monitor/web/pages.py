"""The site's pages."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request
from fastapi.responses import HTMLResponse

from monitor.services import Services
from monitor.web import trends
from monitor.web.dependencies import Here, Pasted, Reviewer, Snapshot
from monitor.web.differences import MOST_OUTLETS, differences
from monitor.web.model_figures import measured
from monitor.web.pasted import MAX_CHARACTERS
from monitor.web.rendering import filtered_page, page
from monitor.web.templating import fill
from storage import scores
from storage.errors import BadInput
from storage.reports import exporting, health, marks, paging
from storage.reports.rates import pooled, rates
from storage.review import disputes
from storage.review.corrector import Corrector
from storage.stream.protocol import ARTICLES

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

TOP_ROWS = 10


@router.get("/")
def overview(request: Request, address: Here, connection: Snapshot) -> str:
    corrector = Corrector(connection, address.filters)
    # First, since the other figures can then be added up from its months.
    trend = trends.trend(connection, address.filters, address.choices.every, trends.SPARK_PERIODS)
    return filtered_page(
        "overview",
        address,
        connection,
        progress=health.progress(connection),
        backlog=_backlog(request.app.state.services),
        reviewed=corrector.in_use,
        total=corrector.total(pooled(connection, address.filters)),
        rates=corrector.rows(rates(connection, address.filters)),
        trend=trend,
    )


@router.get("/outlet")
def outlet(address: Here, connection: Snapshot) -> str:
    filters = address.filters
    if len(filters.outlet) != 1:
        raise BadInput("this page shows one outlet: choose it on the overview")
    corrector, trend = Corrector(connection, filters), trends.trend(connection, filters, address.choices.every)
    return filtered_page(
        "outlet",
        address,
        connection,
        reviewed=corrector.in_use,
        total=corrector.total(pooled(connection, filters)),
        trend=trend,
        corrected_periods=corrector.rows(trend.rows, trend.every),
        techniques=marks.techniques(connection, filters),
        phrases=marks.phrases(connection, filters, TOP_ROWS),
        top=paging.articles(connection, filters, size=TOP_ROWS, order="flagged"),
    )


@router.get("/compare")
def compare(address: Here, connection: Snapshot) -> str:
    filters = address.filters
    found: dict[str, Any] = {"problem": None, "rates": None}
    try:
        if filters.outlet:
            found["differences"] = differences(connection, filters, address.choices.split)
            found["trend"] = trends.trend(connection, filters, address.choices.every)
            found["rates"] = rates(connection, filters)
    except BadInput as error:  # shown beside the form, so that the choices aren't lost
        found["problem"] = str(error)
    return filtered_page("compare", address, connection, most=MOST_OUTLETS, **found)


@router.get("/sentences")
def sentences(address: Here, connection: Snapshot) -> str:
    choices = address.choices
    found = paging.sentences(
        connection, address.filters, choices.page, flagged=choices.show != "all", phrase=choices.phrase
    )
    return filtered_page("sentences", address, connection, found=found, total=pooled(connection, address.filters))


@router.get("/articles")
def articles(address: Here, connection: Snapshot) -> str:
    choices = address.choices
    found = paging.articles(
        connection, address.filters, choices.page, order=choices.article_order, scored=choices.scored
    )
    return filtered_page("articles", address, connection, found=found)


@router.get("/article")
def article(address: Here, connection: Snapshot, reviewer: Reviewer) -> str:
    record = exporting.one(connection, address.choices.id or "", address.filters.zone)
    if record is None:
        raise HTTPException(404, "there is no such article")
    flags = disputes.flags(record)
    disputed = disputes.disputed(connection, reviewer, list(flags.values()))
    return page("article", address, connection, record=record, flags=flags, disputed=disputed)


@router.get("/feeds")
def feed_health(address: Here, connection: Snapshot) -> str:
    return page("feeds", address, connection, feeds=health.feed_health(connection))


@router.get("/method")
def method(address: Here, connection: Snapshot) -> str:
    model = scores.in_force(connection)
    return page("method", address, connection, measured=model and measured(model))


@router.get("/api")
def api_reference(request: Request, address: Here, connection: Snapshot) -> str:
    return page("api", address, connection, schema=request.app.openapi())


@router.get("/score")
def paste(address: Here, connection: Snapshot) -> str:
    return page("score", address, connection, text="", record=None, problem=None, limit=MAX_CHARACTERS)


@router.post("/score")
async def score(address: Here, pasted: Pasted, text: Annotated[str, Form()] = "") -> HTMLResponse:
    record, problem, status = None, None, 200
    try:
        record = await pasted.score(text)
    except BadInput as error:
        problem, status = str(error), 422
    except HTTPException as error:
        problem, status = error.detail, error.status_code
    values = {"text": text, "record": record, "problem": problem, "limit": MAX_CHARACTERS}
    return HTMLResponse(fill("score", address=address, model=record and record["model"], **values), status)


def _backlog(services: Services) -> int:
    """Kafka isn't asked, so that the site answers while the broker is down."""
    if services.settings.kafka_brokers:
        return 0
    return services.stream.backlog(ARTICLES, services.stream.mark(ARTICLES))

"""The JSON API. A route's docstring is its description in OpenAPI."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request

from monitor.web import schemas
from monitor.web.dependencies import Pasted, Snapshot
from monitor.web.differences import differences
from monitor.web.schemas import Paged
from storage.errors import BadInput
from storage.records import Record
from storage.reports import exporting, marks, paging
from storage.reports.comparison import Comparison
from storage.reports.filters import NAMES, Filters
from storage.reports.rates import rates
from storage.review.corrector import CorrectedRate, Corrector


async def _refuse_repeats(request: Request) -> None:
    """FastAPI would take the last of two values, and say nothing."""
    Filters.parse(pair for pair in request.query_params.multi_items() if pair[0] in NAMES)


router = APIRouter(prefix="/api", dependencies=[Depends(_refuse_repeats)])

DESCRIPTION = (
    "The figures of the site, as JSON, under the same filters. A list comes in pages. "
    "Where the site has a token, send it as “Authorization: Bearer TOKEN”."
)


@router.get("/report", response_model=Paged[CorrectedRate])
def report(request: Request, query: Annotated[schemas.ReportQuery, Query()], connection: Snapshot) -> Any:
    """Each outlet's share of flagged sentences and its corrected rate, with 95% intervals, in all or by period."""
    found = rates(connection, query.filters(), query.every)
    start = (query.page - 1) * query.size
    shown = Corrector(connection, query.filters()).rows(found[start : start + query.size], query.every)
    return _paged(request, paging.Page(list(map(vars, shown)), len(found), query.page, query.size))


@router.get("/compare")
def compare(query: Annotated[schemas.CompareQuery, Query()], connection: Snapshot) -> list[Comparison]:
    """The difference, with its interval, for each pair of the outlets named. Those across a split come first."""
    if len(set(query.outlet)) < (1 if query.split else 2):
        raise BadInput("name two outlets or more, or one with a split")
    return [one.result for one in differences(connection, query.filters(), query.split)]


@router.get("/techniques")
def techniques(query: Annotated[schemas.FilterQuery, Query()], connection: Snapshot) -> list[marks.Technique]:
    """The techniques of the flagged sentences, the commonest first."""
    return marks.techniques(connection, query.filters())


@router.get("/articles", response_model=Paged[schemas.ListedArticle])
def articles(request: Request, query: Annotated[schemas.ArticlesQuery, Query()], connection: Snapshot) -> Any:
    """The articles behind a report, with their counts."""
    return _paged(
        request,
        paging.articles(
            connection, query.filters(), query.page, query.size, order=query.order, scored=not query.unscored
        ),
    )


@router.get("/articles/{id:path}", response_model=schemas.Article)
def article(
    id: Annotated[str, Path(description="As the lists give it.")],
    connection: Snapshot,
    zone: Annotated[str, Query(description=Filters.model_fields["zone"].description)] = "UTC",
) -> Record:
    """A whole article, with its text and every sentence."""
    if record := exporting.one(connection, id, Filters.parse([("zone", zone)]).zone):
        return record
    raise HTTPException(404, "there is no such article")


@router.get("/sentences", response_model=Paged[schemas.ListedSentence])
def sentences(request: Request, query: Annotated[schemas.SentencesQuery, Query()], connection: Snapshot) -> Any:
    """The flagged sentences behind a report, newest first."""
    return _paged(
        request,
        paging.sentences(
            connection, query.filters(), query.page, query.size, flagged=not query.all, phrase=query.phrase
        ),
    )


@router.get("/search", response_model=Paged[schemas.ListedArticle])
def search(request: Request, query: Annotated[schemas.SearchQuery, Query()], connection: Snapshot) -> Any:
    """The scored articles that have all the words, newest first."""
    return _paged(request, paging.articles(connection, query.filters(), query.page, query.size))


@router.post("/score", response_model=schemas.Article)
async def score(body: schemas.Pasted, pasted: Pasted) -> Record:
    """Scores the text in a body such as {"text": "…"} with the model in force, and stores nothing."""
    return await pasted.score(body.text)


def _paged(request: Request, page: paging.Page) -> dict[str, Any]:
    following = request.url.include_query_params(page=page.page + 1)
    more = page.page * page.size < page.total
    onward = f"{following.path}?{following.query}" if more else None
    return {"items": page.items, "total": page.total, "page": page.page, "size": page.size, "next": onward}

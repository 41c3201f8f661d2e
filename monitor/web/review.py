"""The review screen, and the reader's "this flag is wrong". These are the only routes that store anything."""

from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Form
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse

from monitor.web.csv_response import csv_file
from monitor.web.dependencies import REVIEWER_COOKIE, Here, Reviewer, Snapshot, Store
from monitor.web.rendering import filtered_page, page
from monitor.web.templating import fill
from storage.errors import BadInput
from storage.records import storable
from storage.reports.rates import pooled
from storage.review import agreement, answers, disputes, drawing, samples, turns
from storage.review.corrector import Corrector
from storage.review.lottery import MAX_SIZE, USUAL_SIZE

router = APIRouter(prefix="/review", include_in_schema=False, default_response_class=HTMLResponse)

_LABELS = {"yes": True, "no": False, "skip": None}
_A_YEAR = 365 * 86_400
Text = Annotated[str, Form()]
Serial = Annotated[int, Form(ge=1, lt=2**63)]


@router.get("")
def screen(address: Here, connection: Snapshot, reviewer: Reviewer) -> str:
    """The figures come by a request of their own, so that the next sentence never waits for them."""
    every = samples.every(connection)
    if not every:
        return new_sample(address, connection)
    sample = samples.one(connection, address.filters.sample)
    turn = turns.turn(connection, sample.number, reviewer, address.choices.id)
    sentence = turn.question_id and samples.sentence(connection, turn.question_id)
    values = {"samples": every, "sample": sample, "turn": turn, "sentence": sentence, "reviewer": reviewer}
    return page("review", address, connection, **values)


@router.get("/figures")
def figures(address: Here, connection: Snapshot) -> str:
    scope = samples.one(connection, address.filters.sample).scope
    total, outlets = Corrector(connection, scope).of_sample()
    values = {"total": total, "outlets": outlets, "agreements": agreement.agreements(connection)}
    return fill("review_figures", scope=scope, **values)


@router.get("/sample.csv")
def sample_file(address: Here, connection: Snapshot) -> StreamingResponse:
    number = samples.one(connection, address.filters.sample).number
    return csv_file(f"sample-{number}", samples.sentences(connection, number), samples.COLUMNS)


@router.get("/new")
def new_sample(address: Here, connection: Snapshot) -> str:
    total = pooled(connection, address.filters)
    return filtered_page("review_new", address, connection, total=total, size=USUAL_SIZE, most=MAX_SIZE)


@router.post("/new")
def draw(address: Here, store: Store, size: Annotated[int, Form()]) -> RedirectResponse:
    with store.write(alone=True) as connection:
        return _back(sample=drawing.draw(connection, address.filters, size))


@router.post("/answer")
def answer(
    address: Here, store: Store, reviewer: Reviewer, id: Text, answer: Annotated[Literal["yes", "no", "skip"], Form()]
) -> RedirectResponse:
    with store.write(alone=True) as connection:
        if not samples.is_drawn(connection, storable(id)):
            raise BadInput("no sample has this sentence")
        answers.give(connection, reviewer, {storable(id): _LABELS[answer]})
    return _back(sample=address.filters.sample)


@router.post("/undo")
def undo(address: Here, store: Store, reviewer: Reviewer, given: Serial) -> RedirectResponse:
    with store.write(alone=True) as connection:
        return _back(sample=address.filters.sample, id=answers.undo(connection, reviewer, given))


@router.post("/reviewer")
def name_reviewer(address: Here, name: Text) -> RedirectResponse:
    response = _back(sample=address.filters.sample)
    response.set_cookie(REVIEWER_COOKIE, quote(answers.reviewer_name(name)), max_age=_A_YEAR, httponly=True)
    return response


@router.post("/dispute")
def dispute(address: Here, store: Store, reviewer: Reviewer, flag: Text) -> RedirectResponse:
    with store.write(alone=True) as connection:
        position = disputes.toggle(connection, reviewer, address.choices.id or "", flag)
    return RedirectResponse(f"{address.again('/article')}#s{position}", 303)


def _back(**query: object) -> RedirectResponse:
    return RedirectResponse("/review?" + urlencode({name: value for name, value in query.items() if value}), 303)

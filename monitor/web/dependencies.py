"""What a route can ask FastAPI for."""

from collections.abc import AsyncIterator, Iterator
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request
from sqlalchemy import Connection

from monitor.web.address import Address
from monitor.web.pasted import PastedScorer
from storage.database import Database
from storage.review.answers import UNNAMED, reviewer_name

REVIEWER_COOKIE = "spinmeter_reviewer"


async def _turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.readers:
        yield


def _snapshot(request: Request, _: Annotated[None, Depends(_turn)]) -> Iterator[Connection]:
    with request.app.state.services.database.read() as connection:
        yield connection


async def _address(request: Request) -> Address:
    return Address.parse(request.url.path, request.query_params.multi_items())


async def _pasted(request: Request) -> PastedScorer:
    pasted: PastedScorer = request.app.state.pasted
    return pasted


async def _store(request: Request, _: Annotated[None, Depends(_turn)]) -> Database:
    database: Database = request.app.state.services.database
    return database


async def _reviewer(request: Request) -> str:
    return reviewer_name(unquote(request.cookies.get(REVIEWER_COOKIE, "")).strip() or UNNAMED)


Store = Annotated[Database, Depends(_store)]  # to write to
Reviewer = Annotated[str, Depends(_reviewer)]
Snapshot = Annotated[Connection, Depends(_snapshot)]  # open until the response is sent
Here = Annotated[Address, Depends(_address)]
Pasted = Annotated[PastedScorer, Depends(_pasted)]

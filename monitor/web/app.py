"""Puts the routes together, and words their failures."""

import asyncio
import logging
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from monitor.services import Services
from monitor.web import alerts, api, downloads, health, pages, review
from monitor.web.access import Access
from monitor.web.pasted import MAX_CHARACTERS, PastedScorer
from monitor.web.templating import fill
from storage.errors import BadInput, SpinmeterError, cause_of

log = logging.getLogger(__name__)

READERS = 6  # at once, which leaves the other roles most of the database's connections
_LONGEST_ESCAPE = 12  # bytes that one character can take in a form or in JSON


def create_app(services: Services, pasted: PastedScorer) -> ASGIApp:
    app = FastAPI(
        title="spinmeter",
        version=version("spinmeter"),
        description=api.DESCRIPTION,
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of FastAPI's pages load from other hosts
        redoc_url=None,
        max_body_size=_LONGEST_ESCAPE * MAX_CHARACTERS + 1_000,
    )
    app.state.services, app.state.pasted, app.state.readers = services, pasted, asyncio.Semaphore(READERS)
    for module in (pages, alerts, review, downloads, health, api):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("monitor.web", "static")]))
    for kind in (HTTPException, RequestValidationError, SpinmeterError, Exception):
        app.add_exception_handler(kind, _failed)
    return Access(app, services.settings)


async def _failed(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, problem, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, problem = 422, f"{first['loc'][-1]}: {cause_of(first)}"
    elif isinstance(error, BadInput):
        status, problem = 422, str(error)
    else:
        # The cause can name the database or a path, so it is for the operator only.
        log.warning("the site can't answer %s: %s: %s", request.url.path, type(error).__name__, error)
        status, problem = 503 if isinstance(error, SpinmeterError) else 500, "it went wrong here; the log has the cause"
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": problem}, status, headers)
    heading = "That can’t be shown" if status == 422 else HTTPStatus(status).phrase.capitalize()
    return HTMLResponse(fill("error", address=None, model=None, heading=heading, problem=problem), status, headers)

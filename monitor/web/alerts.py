"""The history of alerts, as a page and as an Atom feed."""

from datetime import UTC, datetime
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response
from lxml import etree
from lxml.builder import ElementMaker

from consumers.alerting.escaping import inert_link, one_line
from monitor.web.dependencies import Here, Snapshot
from monitor.web.templating import fill
from storage.alerting import alerts, outbox
from storage.errors import BadInput
from storage.records import Record
from storage.reports.paging import MAX_PAGE, Page
from storage.techniques import describe

router = APIRouter(include_in_schema=False)

PAGE_SIZE = 50
IN_FEED = 200

_ATOM = "http://www.w3.org/2005/Atom"
_tag = ElementMaker(namespace=_ATOM, nsmap={None: _ATOM})


@router.get("/alerts", response_class=HTMLResponse)
def history(address: Here, connection: Snapshot) -> str:
    page = address.choices.page
    if not 1 <= page <= MAX_PAGE:
        raise BadInput(f"page: it should be from 1 to {MAX_PAGE:,}")
    found = Page(
        alerts.history(connection, PAGE_SIZE, (page - 1) * PAGE_SIZE), alerts.count(connection), page, PAGE_SIZE
    )
    is_on = bool(alerts.stored_rules(connection))
    return fill("alerts", address=address, model=None, found=found, waiting=outbox.waiting(connection), is_on=is_on)


@router.get("/alerts.atom")
def atom(request: Request, connection: Snapshot) -> Response:
    newest, page = alerts.history(connection, IN_FEED), f"{request.base_url}alerts"
    feed = _tag.feed(
        _tag.id(f"{page}.atom"),
        _tag.title("spinmeter alerts"),
        _tag.updated((newest[0]["raised"] if newest else datetime.now(UTC)).isoformat()),
        _tag.author(_tag.name("spinmeter")),
        _tag.link(href=page),
        _tag.link(rel="self", href=f"{page}.atom"),
        *(_entry(alert, page) for alert in newest),
    )
    return Response(etree.tostring(feed, xml_declaration=True, encoding="utf-8"), media_type="application/atom+xml")


def _entry(alert: Record, page: str) -> etree._Element:
    sentences = (f"{s['text']} ({', '.join(describe(t).name for t in s['techniques'])})" for s in alert["sentences"])
    return _tag.entry(
        _tag.id(uuid5(NAMESPACE_URL, f"spinmeter:alert:{alert['id']}").urn),
        _tag.title(one_line(f"{alert['outlet']}: {alert['headline']}"), type="text"),
        _tag.updated(alert["raised"].isoformat()),
        _tag.link(href=inert_link(alert["url"]) if alert["url"] else page),
        _tag.category(term=alert["rule"]),
        _tag.content("\n".join(one_line(line, 2_000) for line in (alert["detail"], *sentences)), type="text"),
    )

"""What every page has around its own content: the model's name, and the choices for its filters."""

from typing import Any

from sqlalchemy import Connection

from monitor.web.address import Address
from monitor.web.templating import fill
from storage import feeds, scores
from storage.addresses import without_login
from storage.reports import choices


def page(template: str, address: Address, connection: Connection, **values: Any) -> str:
    model = scores.in_force(connection)
    return fill(template, address=address, model=model and model.name, **values)


def filtered_page(template: str, address: Address, connection: Connection, **values: Any) -> str:
    options = {
        "outlet": choices.outlets(connection),
        "group": choices.groups(connection),
        "feed": [without_login(feed.url) for feed in feeds.every(connection)],
        "section": choices.sections(connection),
    }
    return page(template, address, connection, options=options, **values)

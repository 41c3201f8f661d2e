"""Feeds, their outlets, their health and their history."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, update

from storage import addresses
from storage.database import put, upsert
from storage.errors import BadInput
from storage.records import MAX_NAME, Subscription, storable
from storage.tables.fetching import feeds, outlets, polls
from storage.tables.results import articles

MAX_ADDRESS_BYTES = 2_000  # PostgreSQL can't index much more
HISTORY = timedelta(days=90)

_WITH_URL = select(feeds.c.outlet).where(feeds.c.url == bindparam("url"))


@dataclass(frozen=True, slots=True)
class Feed:
    id: int
    url: str  # as the user gave it
    moved_to: str | None
    outlet: str | None  # None until it is named or first read
    etag: str | None
    last_modified: str | None
    unchanged: int  # answers of "not modified" in a row
    last_poll: datetime | None
    next_poll: datetime | None
    interval_seconds: float | None
    failures: int
    error: str | None

    @property
    def host(self) -> str:
        return addresses.host(addresses.parse(self.url))


@dataclass(frozen=True, slots=True)
class Poll:
    started: datetime
    seconds: float
    entries: int | None  # None when the feed was unchanged or failed
    new_entries: int
    error: str | None


def check_address(url: str) -> None:
    addresses.parse(url)
    if len(url.encode()) > MAX_ADDRESS_BYTES:
        raise BadInput(
            f"{addresses.without_login(url)[:60]}…: a feed's address may have {MAX_ADDRESS_BYTES:,} bytes at most"
        )


def add(connection: Connection, wanted: Subscription) -> bool:
    """Says whether it is new. Naming the outlet of a known feed moves its articles to that outlet."""
    url = wanted.url.strip()
    check_address(url)
    outlet, group = _name(wanted.outlet), _name(wanted.group)
    feed = find(connection, url)
    if feed is None:
        connection.execute(upsert(connection, feeds).on_conflict_do_nothing(), {"url": url})
    else:
        url = feed.url
    if group:
        outlet = outlet or (feed and feed.outlet) or addresses.site(url)
        put(connection, outlets, name=outlet, group_name=group)
    if outlet and not (feed and feed.outlet == outlet):
        connection.execute(update(feeds).where(feeds.c.url == url).values(outlet=outlet))
        if feed:
            moved = articles.c.outlet == feed.outlet, articles.c.feed == addresses.without_login(url)
            connection.execute(update(articles).where(*moved).values(outlet=outlet))
            if former_group := groups(connection).get(feed.outlet or ""):
                inherited = {"name": outlet, "group_name": former_group}
                connection.execute(upsert(connection, outlets).on_conflict_do_nothing(), inherited)
    return feed is None


def add_found(connection: Connection, wanted: Subscription, titles: dict[str, str]) -> list[Feed]:
    """Adds the feeds that an address stands for, given with their titles, under one outlet.

    A feed that is known already keeps its outlet unless `wanted` names one.
    """
    title = next(iter(titles.values()))
    default = outlet_for(connection, wanted.url, title) if title or len(titles) > 1 else None
    for url in titles:
        known = find(connection, url)
        add(connection, Subscription(url, wanted.outlet or (known and known.outlet) or default, wanted.group))
    return [feed for url in titles if (feed := find(connection, url))]


def find(connection: Connection, url: str) -> Feed | None:
    row = connection.execute(select(feeds).where(or_(feeds.c.url == url, feeds.c.moved_to == url))).first()
    return Feed(*row) if row else None


def called(connection: Connection, name: str) -> list[Feed]:
    """Those with this address or outlet, as `feeds list` shows it."""
    return [
        feed
        for feed in every(connection)
        if name in (feed.url, addresses.without_login(feed.url), feed.moved_to)
        or name.casefold() == (feed.outlet or "\0").casefold()
    ]


def get(connection: Connection, feed_id: int) -> Feed | None:
    row = connection.execute(select(feeds).where(feeds.c.id == feed_id)).first()
    return Feed(*row) if row else None


def every(connection: Connection) -> list[Feed]:
    return [Feed(*row) for row in connection.execute(select(feeds).order_by(feeds.c.id))]


def due_by(connection: Connection, moment: datetime) -> dict[int, datetime | None]:
    query = select(feeds.c.id, feeds.c.next_poll).where(or_(feeds.c.next_poll.is_(None), feeds.c.next_poll <= moment))
    return {row.id: row.next_poll for row in connection.execute(query)}


def remove(connection: Connection, feed_id: int) -> None:
    """Its articles stay."""
    connection.execute(delete(feeds).where(feeds.c.id == feed_id))


def groups(connection: Connection) -> dict[str, str]:
    return {row.name: row.group_name for row in connection.execute(select(outlets))}


def outlet_of(connection: Connection, shown_url: str) -> str | None:
    """By a feed's address as articles carry it, without any login."""
    if found := connection.execute(_WITH_URL, {"url": shown_url}).first():
        return str(found.outlet) if found.outlet else None
    alike = select(feeds.c.url, feeds.c.outlet).where(
        feeds.c.url.endswith(shown_url.partition("://")[2], autoescape=True)
    )
    return next(
        (row.outlet for row in connection.execute(alike) if addresses.without_login(row.url) == shown_url), None
    )


def outlet_for(connection: Connection, url: str, title: str) -> str:
    """A name for a feed that the user didn't name: its title, unless another site's feed goes by that."""
    site, title = addresses.site(url), " ".join(storable(title).split())[: MAX_NAME // 2]
    namesake = connection.scalar(select(feeds.c.url).where(feeds.c.outlet == title).order_by(feeds.c.id).limit(1))
    if namesake and addresses.site(namesake) != site:
        title = f"{title} ({site})"
    return (title or site)[:MAX_NAME]


def record(connection: Connection, feed: Feed, poll: Poll) -> None:
    """Saves the feed's state after a poll, and the poll's history row."""
    connection.execute(update(feeds).where(feeds.c.id == feed.id), asdict(feed))
    connection.execute(insert(polls), asdict(poll) | {"feed_id": feed.id})
    connection.execute(delete(polls).where(polls.c.feed_id == feed.id, polls.c.started < poll.started - HISTORY))


def _name(given: str | None) -> str | None:
    name = " ".join(storable(given or "").split())
    if len(name) > MAX_NAME:
        raise BadInput(f"{name[:60]}…: a name may have {MAX_NAME} characters at most")
    return name or None

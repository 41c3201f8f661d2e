"""Every entry that a feed has listed, and which of their pages are still to be read.

An entry is known by its link, since feeds change ids and share them.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, bindparam, exists, select, update

from storage import addresses
from storage.batches import batched
from storage.database import upsert
from storage.errors import BadInput
from storage.hashing import digest
from storage.records import Entry
from storage.tables.fetching import entries, feeds, sightings

AT_A_TIME = 500
# Some feeds restamp every entry at every request, so an entry that keeps changing is read ever less often.
PROMPT_READS = 5
WAIT_FOR_EACH_READ = timedelta(minutes=20)

_ENTRY = TypeAdapter(Entry)

# Those that run for every page are built once, since building a statement takes longer than running it.
_of_feed, _of_link = entries.c.feed_id == bindparam("feed"), entries.c.link_key == bindparam("link")
_is_due = entries.c.due.is_not(None)
_WAITING = select(entries, feeds.c.url, feeds.c.outlet).join(feeds).where(_of_feed, _of_link, _is_due)
_LISTED = select(exists().where(_of_link))
_READ_ELSEWHERE = select(
    exists().where(_of_link, ~_of_feed, entries.c.reads > 0)
    & exists().where(sightings.c.link_key == bindparam("link"), sightings.c.size > 0)
)
_CHANGE_DUE = update(entries).where(_of_feed, _of_link, _is_due)
_CHANGE_UNEDITED = update(entries).where(_of_feed, _of_link, entries.c.fingerprint == bindparam("read_as"))


@dataclass(frozen=True, slots=True)
class Waiting:
    feed_id: int
    feed_url: str
    outlet: str
    link_key: str
    fingerprint: str
    first_seen: datetime
    attempts: int
    reads: int
    entry: Entry
    shared: frozenset[str]  # which of `link`, `guid` and `published` another entry had too
    backlog: bool = False


class Queue(NamedTuple):
    """One feed's pages on one host. Each is read by itself, so that a slow host delays no other."""

    feed_id: int
    host: str


def offer(
    connection: Connection, feed_id: int, listed: Sequence[Entry], now: datetime, *, backlog: bool = False
) -> int:
    """Queues the entries that are new or edited, and counts the new ones."""
    by_key, sharing_a_page = _by_key(listed)
    known: dict[str, Row[Any]] = {}
    for keys in batched(by_key, AT_A_TIME):
        query = select(entries.c.link_key, entries.c.fingerprint, entries.c.due, entries.c.reads).where(
            entries.c.feed_id == feed_id, entries.c.link_key.in_(keys)
        )
        known |= {row.link_key: row for row in connection.execute(query)}
    uses = Counter(clue for entry in by_key.values() for clue in _clues(entry))

    def shared(key: str, entry: Entry) -> list[str]:
        names = [name for name, value in _clues(entry) if uses[name, value] > 1]
        return [*names, "link"] if key in sharing_a_page else names

    rows = [
        {
            "feed_id": feed_id,
            "link_key": key,
            "host": addresses.host(addresses.parse(entry.link)),
            "fingerprint": fingerprint,
            "first_seen": now,
            "entry": _as_json(entry, shared(key, entry)),
            "due": _when_due(known.get(key), now),
            "attempts": 0,
            "reads": 0,
            "backlog": backlog,
        }
        for key, entry in by_key.items()
        if (fingerprint := _fingerprint(entry)) != (known[key].fingerprint if key in known else None)
    ]
    if rows:
        statement = upsert(connection, entries)
        edited = {name: statement.excluded[name] for name in ("host", "fingerprint", "entry", "due")}
        connection.execute(statement.on_conflict_do_update(index_elements=list(entries.primary_key), set_=edited), rows)
    return len(by_key) - len(known)


def queues_due(connection: Connection, moment: datetime, feed_id: int | None = None) -> set[Queue]:
    """Of one feed, or of all."""
    query = select(entries.c.feed_id, entries.c.host).where(entries.c.due <= moment).distinct()
    rows = connection.execute(query if feed_id is None else query.where(entries.c.feed_id == feed_id))
    return {Queue(*row) for row in rows}


def keys_due(connection: Connection, queue: Queue, moment: datetime) -> list[str]:
    query = select(entries.c.link_key).filter_by(**queue._asdict()).where(entries.c.due <= moment)
    return list(connection.scalars(query.order_by(entries.c.attempts, entries.c.first_seen.desc())))


def waiting(connection: Connection, feed_id: int, link_key: str) -> Waiting | None:
    """None if it has been read meanwhile, or its feed removed."""
    row = connection.execute(_WAITING, {"feed": feed_id, "link": link_key}).first()
    if row is None:
        return None
    stored = json.loads(row.entry)
    entry, shared = _ENTRY.validate_python(stored["entry"]), frozenset(stored["shared"])
    progress = row.fingerprint, row.first_seen, row.attempts, row.reads
    return Waiting(feed_id, row.url, row.outlet, link_key, *progress, entry, shared, row.backlog)


def read_for_another_feed(connection: Connection, page: Waiting) -> bool:
    """Whether its story is new to this feed only. Where the other feed gave no story, this one's text still may."""
    if page.entry.opinion:  # which the other feed may not have said
        return False
    return page.reads == 0 and bool(connection.scalar(_READ_ELSEWHERE, _which(page)))


def is_listed(connection: Connection, link_key: str) -> bool:
    return bool(connection.scalar(_LISTED, {"link": link_key}))


def finish(connection: Connection, page: Waiting) -> None:
    """Call it only once the article is safe. An entry that was edited while its page was being read stays due."""
    done = {"due": None, "entry": None, "attempts": 0, "reads": page.reads + 1}
    connection.execute(_CHANGE_UNEDITED, _which(page) | done | {"read_as": page.fingerprint})


def postpone(connection: Connection, page: Waiting, until: datetime) -> None:
    connection.execute(_CHANGE_DUE, _which(page) | {"due": until, "attempts": page.attempts + 1})


def _by_key(listed: Sequence[Entry]) -> tuple[dict[str, Entry], set[str]]:
    """The entries, and the keys of those that are apart only by what a link's key leaves out: `/news#1`, `/news#2`."""
    pages: dict[str, list[Entry]] = defaultdict(list)
    for entry in listed:
        with suppress(BadInput):  # with no web address it names no article
            pages[addresses.key(entry.link)].append(entry)
    by_key: dict[str, Entry] = {}
    for key, (first, *rest) in pages.items():
        others = [
            e for e in rest if e.link != first.link and e.title != first.title and (not e.guid or e.guid != first.guid)
        ]
        by_key |= {digest(key, e.link): e for e in (first, *others)} if others else {key: first}
    return by_key, by_key.keys() - pages.keys()


def _which(page: Waiting) -> dict[str, object]:
    return {"feed": page.feed_id, "link": page.link_key}


def _clues(entry: Entry) -> list[tuple[str, object]]:
    return [("guid", entry.guid), ("published", entry.published)]


def _as_json(entry: Entry, shared: list[str]) -> str:
    return json.dumps({"entry": asdict(entry), "shared": shared}, default=datetime.isoformat)


def _fingerprint(entry: Entry) -> str:
    return digest(entry.title, str(entry.published), str(entry.updated), entry.content or "")


def _when_due(known: Row[Any] | None, now: datetime) -> datetime:
    if known is None:
        return now
    due: datetime = known.due or now + max(0, known.reads - PROMPT_READS) * WAIT_FOR_EACH_READ
    return due

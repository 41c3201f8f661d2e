"""Which article each link led to, and the clues by which another link to it is recognised."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, desc, literal, select, union_all

from storage.database import put
from storage.tables.fetching import sightings

FOR_EACH_CLUE = 50  # a site may give all its stories one id, or one canonical address


@dataclass(frozen=True)
class Sighting:
    link_key: str
    article_id: str
    canonical_key: str
    guid_key: str | None
    time_key: str | None
    title_key: str
    opening_key: str | None
    sketch: bytes
    size: int  # of the text; 0 while the page is unread
    listed: datetime  # by the poll that first found the link


_CLUES = ("link_key", "canonical_key", "guid_key", "time_key", "title_key", "opening_key")
_BY_CLUE = [
    select(sightings, literal(rank).label("rank"))
    .where(sightings.c[clue] == bindparam(clue))
    .order_by(sightings.c.listed.desc())
    .limit(FOR_EACH_CLUE)
    for rank, clue in enumerate(_CLUES)
]
_SHARING = union_all(*(query.subquery().select() for query in _BY_CLUE)).order_by("rank", desc("listed"))


def sharing_a_clue(connection: Connection, sighting: Sighting) -> list[Sighting]:
    """By the surest clue first, and then the newest."""
    rows = connection.execute(_SHARING, {clue: getattr(sighting, clue) for clue in _CLUES})
    return [Sighting(*row[:-1]) for row in rows]


def save(connection: Connection, sighting: Sighting) -> None:
    put(connection, sightings, **vars(sighting))

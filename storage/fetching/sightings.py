"""Which article each link led to, and the clues by which another link to it is recognised."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from storage.database import put
from storage.tables.fetching import sightings

FOR_EACH_CLUE = 50  # a site may give all its stories one id, or one canonical address


@dataclass(frozen=True, slots=True)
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


def sharing_a_clue(connection: Connection, sighting: Sighting) -> list[Sighting]:
    found = []
    for clue in ("link_key", "canonical_key", "guid_key", "time_key", "title_key", "opening_key"):
        if value := getattr(sighting, clue):
            query = select(sightings).where(sightings.c[clue] == value).order_by(sightings.c.listed.desc())
            found += [Sighting(*row) for row in connection.execute(query.limit(FOR_EACH_CLUE))]
    return found


def save(connection: Connection, sighting: Sighting) -> None:
    put(connection, sightings, **asdict(sighting))

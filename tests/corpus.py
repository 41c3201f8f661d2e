"""A small stored corpus with something for every filter, and a recount that shares no code with the reports."""

import random
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from storage import articles, scores
from storage.database import put
from storage.records import Scored, Sentence, Span
from storage.tables.fetching import outlets
from tests.stored import MODEL, article, store, verdicts
from tests.web import prose

GROUPS = {"Courier": "Local", "Herald": "Local", "Wire": None}
TECHNIQUES = ("Doubt", "Loaded_Language", "Name_Calling,Labeling")
NEW_YORK = "America/New_York"
FIRST_DAY = {
    None: lambda day: None,
    "day": date.isoformat,
    "week": lambda day: str(day - timedelta(days=day.weekday())),
    "month": lambda day: str(day.replace(day=1)),
    "year": lambda day: f"{day.year}-01-01",
}
COUNTED = ("group", "articles", "unscored", "sentences", "flagged", "rate", "own_voice_rate")
# Clocks change on 9 March and 2 November in New York, and by half an hour on 6 April on Lord Howe Island.
MIDNIGHTS = {
    "UTC": ("2025-01-01", "2025-03-10"),
    NEW_YORK: ("2025-01-01", "2025-03-09", "2025-03-10", "2025-11-01", "2025-11-02", "2025-11-03"),
    "Australia/Lord_Howe": ("2025-04-06", "2025-04-07"),
    "Asia/Kathmandu": ("2025-03-10",),
}


def moments():
    """Both sides of each midnight, and of the quarter hours around it."""
    for zone, days in MIDNIGHTS.items():
        for day in days:
            midnight = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
            yield from (midnight + timedelta(minutes=minutes) for minutes in (-70, -20, -1e-7, 0, 20, 70))


def judged(one, chance):
    """Invented verdicts on the article's real sentences, which are its paragraphs."""
    sentences, start = [], 0
    for text in one.text.split("\n\n"):
        count = chance.choice([0, 0, 0, 1, 2])
        spans = tuple(Span(start + 4 * n, start + 4 * n + 3, chance.choice(TECHNIQUES), 0.5) for n in range(count))
        sentences.append(Sentence(start, start + len(text), 0.25 * count, count > 0, chance.random() < 0.3, spans))
        start += len(text) + 2
    return Scored(MODEL, tuple(sentences))


def fill(database):
    """Some articles are undated, untitled, unscored, or run by several outlets. Another model has scored them too."""
    chance = random.Random(1)
    own = [
        article(
            number,
            outlet=chance.choice(list(GROUPS)),
            title=chance.choice(["", "Steel tariffs rise", "😀 Café shuts", "A tariff on STEEL", "Steel works"]),
            body="\n\n".join(prose(number, chance.randrange(4, 12))),
            published=published,
            feed=chance.choice([None, "https://courier.example/a", "https://courier.example/b"]),
            section=chance.choice([None, "Politics", "Sport"]),
            authors=chance.choice([(), ("Ada Byron",), ("Zoë Ada", "Ada Byron"), ("Zoë Ada",)]),
            opinion=chance.random() < 0.3,
        )
        for number, published in enumerate([None] * 4 + list(moments()))
    ]
    wire = [article("wire", id=f"wire-{name}", url=f"https://{name}.example/", outlet=name) for name in GROUPS]
    with database.write(alone=True) as connection:
        for outlet in ("Courier", "Herald"):
            put(connection, outlets, name=outlet, group_name=GROUPS[outlet])
    for number, one in enumerate(own + wire):
        if number % 11:
            store(database, one, judged(one, chance))
        with database.write(alone=True) as connection:
            if number % 22:
                articles.save(connection, one)
                scores.save(connection, one, verdicts([1, 1], model="not-in-force"))
            else:
                articles.save(connection, one, "paywall stub")


def local_day(record, zone="UTC"):
    return record["published"] and datetime.fromisoformat(record["published"]).astimezone(ZoneInfo(zone)).date()


def recount(records, every=None, zone="UTC"):
    """The values of `COUNTED` by outlet and period, from exported articles."""
    cells, found = defaultdict(list), {}
    for record in records:
        day = local_day(record, zone)
        cells[record["outlet"], day and FIRST_DAY[every](day)].append(record)
    for key, cell in cells.items():
        sentences = [sentence for record in cell for sentence in record["sentences"]]
        flags, own = ([s["flagged"] for s in sentences if not (s["quoted"] and own)] for own in (False, True))
        unscored = sum(record["reason"] is not None for record in cell)
        counts = (cell[0]["group"], len(cell) - unscored, unscored, len(flags), sum(flags))
        found[key] = (*counts, *(sum(part) / len(part) if part else None for part in (flags, own)))
    return found


def reported(rows):
    """A report's rows, as `recount` gives them."""
    return {(row["outlet"], row["period"]): tuple(row[name] for name in COUNTED) for row in rows}

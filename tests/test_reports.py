"""A report is a recount of the export, and its interval covers the true rate."""

import csv
import io
import random
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from storage import articles, scores
from storage.database import put
from storage.reports.intervals import Sums, interval
from storage.tables import outlets
from tests.stored import article, store, verdicts
from tests.web import prose

GROUPS = {"Courier": "Local", "Herald": "Local", "Wire": None}
FIRST_DAY = {
    None: lambda day: None,
    "day": date.isoformat,
    "week": lambda day: str(day - timedelta(days=day.weekday())),
    "month": lambda day: str(day.replace(day=1)),
}
FILTERS = {
    "": lambda a: True,
    "--outlet courier --outlet Wire": lambda a: a.outlet != "Herald",
    "--outlet Nobody": lambda a: False,
    "--group LOCAL": lambda a: a.outlet != "Wire",
    "--since 2025-01-01": lambda a: a.published and a.published.year == 2025,
    "--until 2024-12-31": lambda a: a.published and a.published.year == 2024,
    "--opinion": lambda a: a.opinion,
    "--news": lambda a: not a.opinion,
    "--no-syndicated": lambda a: not a.id.startswith("wire"),
    "--news --group Local --since 2025-01-01 --until 2025-01-01": lambda a: (
        not a.opinion and a.outlet != "Wire" and a.published and a.published.date() == date(2025, 1, 1)
    ),
}


@pytest.fixture
def stored(database, on_each_database):
    """Articles on both sides of midnights around a new year, some undated, unscored or run by several outlets."""
    chance, new_year = random.Random(1), datetime(2025, 1, 1, tzinfo=UTC)
    midnights = [new_year + timedelta(days=days) for days in (-9, -2, 0, 1, 5, 31)]
    dates = [None, *midnights, *(midnight - timedelta(microseconds=1) for midnight in midnights)]
    own = [
        article(n, outlet=chance.choice(list(GROUPS)), published=dates[n % len(dates)], opinion=chance.random() < 0.3)
        for n in range(60)
    ]
    wire = [article(0, id=f"wire-{outlet}", outlet=outlet, body=" ".join(prose("wire"))) for outlet in GROUPS]
    with database.write(alone=True) as connection:
        for outlet in ("Courier", "Herald"):
            put(connection, outlets, name=outlet, group_name=GROUPS[outlet])
        for one in own[:5]:
            articles.save(connection, one, "paywall stub")
    for one in own[5:] + wire:
        flags = [chance.random() < 0.3 for _ in range(chance.randrange(1, 20))]
        store(database, one, verdicts(flags, quotes=chance.sample(range(20), 5)))
        with database.write() as connection:
            scores.save(connection, one.id, verdicts([1, 1], model="not-in-force"))
    return own + wire


def recount(records, every):
    cells = defaultdict(list)
    for record in records:
        day = record["published"] and datetime.fromisoformat(record["published"]).date()
        cells[record["outlet"], day and FIRST_DAY[every](day)].append(record)
    for (outlet, period), cell in cells.items():
        sentences = [sentence for record in cell for sentence in record["sentences"]]
        flags, own = ([s["flagged"] for s in sentences if not (s["quoted"] and own)] for own in (False, True))
        unscored = sum(record["reason"] is not None for record in cell)
        counts = (GROUPS[outlet], len(cell) - unscored, unscored, len(flags), sum(flags))
        yield (outlet, period), (*counts, *(sum(part) / len(part) if part else None for part in (flags, own)))


def test_every_report_is_a_recount_of_its_export(cli, stored):
    fields = ("group", "articles", "unscored", "sentences", "flagged", "rate", "own_voice_rate")
    for flags, wanted in FILTERS.items():
        records = cli.articles(*flags.split()) + cli.articles("--unscored", *flags.split())
        assert sorted(record["id"] for record in records) == sorted(one.id for one in stored if wanted(one)), flags
        for every in FIRST_DAY:
            report = cli.json("report", *flags.split(), *(["--every", every] if every else []))
            found = {(row["outlet"], row["period"]): tuple(row[name] for name in fields) for row in report}
            assert found == dict(recount(records, every)), (flags, every)
            assert all(row["low"] <= row["rate"] <= row["high"] for row in report if row["articles"])


def test_every_format_gives_the_same_totals(cli, stored):
    def total(*command):
        rows = csv.DictReader(io.StringIO(cli(*command, "--format", "csv").stdout))
        return sum(int(row["flagged"]) for row in rows)

    flagged = sum(row["flagged"] for row in cli.json("report"))
    assert total("report") == total("export", "articles") == total("export", "sentences") == flagged > 0
    assert cli("export", "sentences").stdout.count("\n  *") == flagged
    assert all(f"{row['rate']:.1%}" in cli("report").stdout for row in cli.json("report"))


@pytest.mark.parametrize("count", [3, 10, 30, 300])
@pytest.mark.parametrize("rate", [0.02, 0.1, 0.3])
@pytest.mark.parametrize("correlation", [0.01, 0.15])
def test_the_interval_covers_the_true_rate(count, rate, correlation):
    chance, shape = np.random.default_rng(0), (2000, count)
    s = np.ceil(chance.lognormal(3.3, 0.7, shape)).astype(int)
    spread = 1 / correlation - 1
    f = chance.binomial(s, chance.beta(rate * spread, (1 - rate) * spread, shape))
    sums = np.stack([s, f, s * s, s * f, f * f], 1).sum(2).tolist()
    coverage = np.mean([low <= rate <= high for low, high in (interval(Sums(count, *row)) for row in sums)])
    assert 0.92 <= coverage <= (0.97 if count == 300 and rate >= 0.1 else 1)


def test_one_article_says_nothing_about_its_outlet():
    assert interval(Sums(1, 100, 10, 100**2, 1000, 100)) == (0, 1)

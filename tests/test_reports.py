"""Every figure is a recount of the export, and leads to its sentences."""

import csv
import io
import shlex
from collections import Counter
from datetime import date, datetime

import pytest
from pyarrow import parquet

from storage.errors import BadInput
from storage.reports import choices, exporting, marks, paging
from storage.reports.comparison import compare
from storage.reports.filters import Filters
from storage.reports.health import progress
from storage.reports.periods import last_day
from storage.reports.rates import rates, with_gaps
from tests import corpus
from tests.corpus import FIRST_DAY, NEW_YORK, local_day, recount, reported
from tests.stored import MODEL


def between(first, last, zone="UTC"):
    return lambda a: a["published"] and first <= str(local_day(a, zone)) <= last


ARTICLE_FILTERS = {
    "": lambda a: True,
    "--outlet courier --outlet Wire": lambda a: a["outlet"] != "Herald",
    "--outlet Nobody": lambda a: False,
    "--group LOCAL": lambda a: a["outlet"] != "Wire",
    "--feed https://courier.example/a": lambda a: a["feed"] == "https://courier.example/a",
    "--section sport": lambda a: a["section"] == "Sport",
    "--author 'zoë ada'": lambda a: "Zoë Ada" in a["authors"],
    "--opinion": lambda a: a["opinion"],
    "--news": lambda a: not a["opinion"],
    "--no-syndicated": lambda a: not a["id"].startswith("wire"),
    "--search 'tariff* steel'": lambda a: "tariff" in a["title"],
    "--since 2025-01-01": between("2025", "2026"),
    "--until 2024-12-31": between("2024", "2025"),
    f"--since 0001-01-01 --until 9999-12-31 --zone {NEW_YORK}": between("2024", "2026"),
    **{f"--zone {zone}": lambda a: True for zone in corpus.MIDNIGHTS},
    **{
        f"--since {day} --until {day} --zone {zone}": between(day, day, zone)
        for zone, day in (
            (NEW_YORK, "2025-03-09"),
            (NEW_YORK, "2025-11-02"),
            ("Australia/Lord_Howe", "2025-04-06"),
            ("Asia/Kathmandu", "2025-03-10"),
        )
    },
    f"--section Politics --since 2025-03-10 --zone {NEW_YORK}": lambda a: (
        a["section"] == "Politics" and between("2025-03-10", "2026", NEW_YORK)(a)
    ),
}
# Which sentences count, and the technique that a flagged one must have.
SENTENCE_FILTERS = {
    "--headlines": (lambda a, s: s["text"] == a["title"], None),
    "--own-voice": (lambda a, s: not s["quoted"], None),
    "--technique 'loaded language'": (lambda a, s: True, "Loaded_Language"),
    "--own-voice --technique Doubt": (lambda a, s: not s["quoted"], "Doubt"),
    f"--headlines --own-voice --technique Doubt --zone {NEW_YORK}": (
        lambda a, s: s["text"] == a["title"] and not s["quoted"],
        "Doubt",
    ),
}


@pytest.fixture
def connection(database, on_each_database):
    corpus.fill(database)
    with database.read() as connection:
        yield connection


def exported(cli, flags=""):
    return cli.articles(*shlex.split(flags)) + cli.articles("--unscored", *shlex.split(flags))


def assert_reports_recount(cli, flags, *exports):
    zone = flags.partition("--zone ")[2] or "UTC"
    for every in FIRST_DAY:
        report = cli.json("report", *shlex.split(flags), *(["--every", every] if every else []))
        for records in exports:
            assert reported(report) == recount(records, every, zone), (flags, every)
        assert all(row["low"] <= row["rate"] <= row["high"] for row in report if row["articles"])
        assert all(row["model"] == MODEL for row in report)


def test_filters_choose_the_same_articles_for_a_report_and_its_export(cli, connection):
    everything = exported(cli)
    for flags, wanted in ARTICLE_FILTERS.items():
        records = exported(cli, flags)
        assert [a["id"] for a in records] == [a["id"] for a in everything if wanted(a)], flags
        assert records or "Nobody" in flags
        assert_reports_recount(cli, flags, records)


def test_filters_count_the_same_sentences_for_a_report_and_its_export(cli, connection):
    everything = exported(cli)
    for flags, (counts, technique) in SENTENCE_FILTERS.items():
        expected = []
        for article in everything:
            sentences = [
                s | {"flagged": any(technique in (None, span["technique"]) for span in s["spans"])}
                for s in article["sentences"]
                if counts(article, s)
            ]
            if sentences or article["reason"]:
                expected.append(article | {"sentences": sentences})
        assert_reports_recount(cli, flags, expected, exported(cli, flags))


def test_every_format_gives_the_same_rows(cli, connection):
    def from_csv(*command):
        return list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").stdout)))

    def from_parquet(*command):
        return parquet.read_table(io.BytesIO(cli("export", *command, "--format", "parquet").stdout_bytes)).to_pylist()

    flagged = sum(row["flagged"] for row in cli.json("report"))
    tables = [from_csv("report"), from_csv("export", "articles"), from_csv("export", "sentences")]
    assert {sum(int(row["flagged"]) for row in table) for table in [*tables, from_parquet("articles")]} == {flagged}
    assert cli("export", "sentences").stdout.count("\n  *") == flagged > 0
    assert all(f"{row['rate']:.1%}" in cli("report").stdout for row in cli.json("report"))
    for typed, row in zip(from_parquet("sentences", "--zone", NEW_YORK), cli.json("export", "sentences"), strict=True):
        row["published"] = row["published"] and datetime.fromisoformat(row["published"])
        assert typed == {name: row[name] for name in typed}
    assert from_parquet("articles", "--outlet", "Nobody") == []


def test_figures_lead_to_their_sentences(cli, connection):
    for filters in (Filters(zone=NEW_YORK), Filters(own_voice=True, technique="Doubt"), Filters(headlines=True)):
        for row in rates(connection, filters, "month"):
            if row.period:
                first = date.fromisoformat(row.period)
                cell = filters.but(outlet=[row.outlet], since=first, until=last_day(first, "month"))
                totals = [paging.sentences(connection, cell, flagged=flagged).total for flagged in (True, False)]
                totals += [paging.articles(connection, cell, scored=scored).total for scored in (True, False)]
                assert totals == [row.flagged, row.sentences, row.articles, row.unscored]

    filters = Filters(own_voice=True)
    flagged = [row for row in cli.json("export", "sentences", "--own-voice") if row["flagged"]]
    paged = [row for page in range(1, 9) for row in paging.sentences(connection, filters, page, 30).items]
    assert sorted(map(str, paged)) == sorted(map(str, flagged))
    mix = marks.techniques(connection, filters)
    assert {one.technique: one.sentences for one in mix} == Counter(t for s in flagged for t in set(s["techniques"]))
    for one in mix:
        assert paging.sentences(connection, filters.but(technique=one.technique)).total == one.sentences
        assert one.share == one.sentences / len(flagged)
    said = Counter(p for s in flagged for p in set(zip(map(str.lower, s["marked"]), s["techniques"], strict=True)))
    said = {pair: count for pair, count in said.items() if pair[0] != "the"}  # a filler, which is never listed
    assert {(one.phrase, one.technique): one.sentences for one in marks.phrases(connection, filters, 1000)} == said
    for one in marks.phrases(connection, filters, 5):
        found = paging.sentences(connection, filters.but(technique=one.technique), phrase=one.phrase)
        assert found.total == one.sentences

    top = paging.articles(connection, filters, size=5, order="flagged").items
    counts = Counter(row["article_id"] for row in flagged)
    assert [one["flagged"] for one in top] == [counts[one["id"]] for one in top] == sorted(counts.values())[:-6:-1]
    assert exporting.one(connection, top[0]["id"]) in cli.articles()
    assert exporting.one(connection, "no\0such") is None


def test_thin_samples_are_not_ranked_and_gaps_are_not_zeros(cli, connection):
    ranking = rates(connection, Filters())
    assert [row.rank for row in ranking] == [1, 2, 3]
    assert ranking[0].rate > ranking[1].rate > ranking[2].rate
    thin = rates(connection, Filters(section="Sport", kind="opinion"))
    assert {(row.thin, row.rank) for row in thin} == {(True, None)}
    assert "too few articles" in cli("report", "--section", "Sport", "--opinion").stdout

    trend = rates(connection, Filters(outlet=["Courier"]), "month")
    filled = with_gaps(trend, "month")
    assert [row.period for row in filled] == [f"2025-{month:02}-01" for month in range(1, 12)]
    assert {(row.rate, row.low, row.high) for row in filled if row not in trend} == {(None, None, None)}

    assert (choices.outlets(connection), choices.groups(connection)) == (list(corpus.GROUPS), ["Local"])
    assert sorted(choices.sections(connection)) == ["Politics", "Sport"]
    done = progress(connection)
    assert (done.scored, done.unscored) == (len(cli.articles()), len(cli.articles("--unscored")))


def test_two_outlets_or_periods_are_compared(cli, connection):
    for first, second, *flags in (("Courier", "wire", "--own-voice"), ("..2025-03-09", "2025-03-10..", "--news")):
        sides = [["--outlet", first], ["--outlet", second]]
        if ".." in first:
            sides = [["--until", "2025-03-09"], ["--since", "2025-03-10"]]
        a, b = ([row["flagged"] for row in cli.json("export", "sentences", *flags, *side)] for side in sides)
        (row,) = cli.json("compare", first, second, *flags)
        assert row["low"] < row["difference"] == sum(a) / len(a) - sum(b) / len(b) < row["high"]
        assert f"{100 * row['difference']:+.1f} points" in cli("compare", first, second, *flags).stdout
    assert cli.json("compare", "Courier", "Nobody")[0]["difference"] is None
    assert "no scored article" in cli("compare", "Courier", "Nobody").stdout
    assert compare(connection, [(Filters(kind="news"), Filters(kind="opinion"))])[0].low is not None
    for sides in (("Courier", "COURIER"), ("..2025-03-09", "2025-03-09.."), ("Courier", "2025-01-01..")):
        with pytest.raises(BadInput, match="share articles"):
            cli("compare", *sides)
    with pytest.raises(BadInput, match=r"'Dout'.*doubt, .*loaded language"):
        cli("report", "--technique", "Dout")


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([("since", "June")], "since: 'June' is not a day"),
        ([("since", "2025-02-01"), ("until", "2025-01-31")], "since is after until"),
        ([("zone", "Mars/Olympus")], "zone: 'Mars/Olympus' is not a time zone"),
        ([("zone", "America")], "not a time zone"),
        ([("zone", "../UTC")], "not a time zone"),
        ([("search", "* & !")], "search: .* has no word"),
        ([("kind", "satire")], "kind: .*'news' or 'opinion'"),
        ([("headlines", "perhaps")], "headlines: "),
        ([("author", "A"), ("author", "B")], "author: it can have only one value"),
        ([("outlets", "Courier")], "outlets: there is no such filter"),
    ],
)
def test_a_bad_filter_is_refused_with_its_cause(pairs, cause):
    with pytest.raises(BadInput, match=cause):
        Filters.parse(pairs)


@pytest.mark.parametrize("command", [("report",), ("export", "sentences")])
def test_an_empty_file_comes_with_the_name_of_the_database(cli, command):
    result = cli(*command, "--format", "json")
    assert result.stdout == "[]\n"
    assert "No articles match in" in result.stderr


def test_the_command_refuses_a_bad_or_empty_filter(cli):
    assert "not a day" in cli("report", "--since", "June", code=2).stderr
    assert "outlet: the value is empty" in cli("export", "articles", "--outlet", "", code=2).stderr


def test_filters_come_back_from_their_names():
    filters = Filters(outlet=["A", "B"], since=date(2025, 1, 1), zone=NEW_YORK, headlines=True, syndicated=False)
    assert Filters.parse([*filters.named(), ("author", " ")]) == filters

"""The site's pages and downloads, over HTTP."""

import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import lxml.html
import pytest

from monitor.web import html_report
from storage import scores
from storage.reports.filters import Filters
from storage.techniques import TECHNIQUES
from tests import corpus
from tests.corpus import NEW_YORK, local_day
from tests.served import FORMULA, MARKUP, serve, store_awkward_articles
from tests.stored import MODEL, THEN, article, store


@pytest.fixture
def web(cli):
    with serve() as client:
        yield client


def cells(row):
    return [" ".join(cell.text_content().split()) for cell in row]


def charts(page):
    return list(map(json.loads, page.xpath("//@data-chart")))


def counted(page):
    """What a list of sentences or articles says that it holds."""
    return int(re.match(r"[\d,]+", page.xpath("//main//h2")[0].text)[0].replace(",", ""))


@pytest.mark.parametrize(
    "path",
    [
        "/?kind=news",
        "/?headlines=1&own_voice=1",
        f"/outlet?outlet=Herald&every=week&since=2025-03-09&until=2025-11-01&zone={NEW_YORK}",
        "/compare?outlet=Wire&outlet=Courier&search=steel&every=year&since=2024-12-31&split=2025-04-01",
    ],
)
def test_every_figure_leads_to_the_very_sentences_or_articles_that_it_counts(web, path):
    corpus.fill(web.database)
    links = web.get(path).html().xpath("//td//a | //dd//a")
    assert len(links) > 10
    for link in links:
        figure, page = link.text.split()[0], web.get(link.get("href")).html()
        if figure.endswith("%"):
            sentences = counted(web.get(link.get("href") + "&show=all").html())
            assert f"{counted(page) / sentences:.1%}" == figure, link.get("href")
        else:
            assert f"{counted(page):,}" == figure, link.get("href")


def test_every_table_and_chart_downloads_with_the_rows_that_it_shows(web):
    corpus.fill(web.database)
    query = "outlet=Wire&kind=news&every=day"
    paths = ("/", "/outlet", "/compare", "/sentences", "/articles")
    pages = {path: web.get(f"{path}?{query}" + "&outlet=Herald" * (path == "/compare")).html() for path in paths}
    for path, page in pages.items():
        for section in page.xpath("//section[.//table or .//ol]"):
            rows = web.get(section.xpath("header/a[@download]/@href")[-1]).rows()
            shown = section.xpath(".//tbody/tr | .//ol/li")
            assert 0 < len(shown) <= len(rows), path
            assert {row.get("outlet") for row in rows} <= {None, "Wire", "Herald" if path == "/compare" else None}
    assert len(web.get(f"/sentences.csv?{query}").rows()) == counted(pages["/sentences"])
    assert len(web.get("/sentences.csv?show=all").rows()) == counted(web.get("/sentences?show=all").html()) > 200
    first = web.get(f"/phrases.csv?{query}").rows()[0]
    chosen = {"outlet": "Wire", "kind": "news", "phrase": first["phrase"], "technique": first["technique"]}
    assert len(web.get("/sentences.csv", **chosen).rows()) == int(first["sentences"])


@pytest.mark.parametrize("path", ["/articles", "/articles?order=flagged", "/outlet?outlet=Wire"])
def test_articles_download_in_the_order_shown(web, path):
    corpus.fill(web.database)
    [section] = web.get(path).html().xpath("//section[header/a[starts-with(@href, '/articles.csv')]]")
    shown = [link.text for link in section.xpath(".//tbody//a[starts-with(@href, '/article?')]")]
    rows = web.get(section.xpath("header/a[@download]/@href")[-1]).rows()
    assert len(shown) > 3
    assert [row["title"] or row["url"] for row in rows[: len(shown)]] == shown


def test_sentences_download_newest_first_as_they_are_shown(web):
    corpus.fill(web.database)
    shown = [row["text"] for row in web.get("/api/sentences").json()["items"]]
    assert [row["text"] for row in web.get("/sentences.csv").rows()[:50]] == shown


def test_years_add_up_in_the_zone_asked_for(web, cli):
    corpus.fill(web.database)
    expected = Counter()
    for one in cli.articles():
        day = local_day(one, NEW_YORK)
        expected[one["outlet"], f"{day.year}-01-01" if day else ""] += len(one["sentences"])
    rows = web.get("/trend.csv", every="year", zone=NEW_YORK).rows()
    assert +Counter({(row["outlet"], row["period"]): int(row["sentences"]) for row in rows}) == expected


def test_a_chart_shows_a_gap_as_a_gap_and_is_not_stretched_by_one_old_article(web):
    for number in range(12):
        store(web.database, article(number, published=THEN + timedelta(days=(0, 2, 3, 4)[number % 4])))
    store(web.database, article("old", published=datetime(1900, 1, 1, tzinfo=UTC)))
    page = web.get("/outlet", outlet="Courier").html()
    [chart] = charts(page)
    assert chart["periods"] == [f"{day} Jun 2025" for day in range(10, 15)]
    points = [point and (point["rate"], point["thin"]) for point in chart["series"][0]["points"]]
    assert points == [(0.5, True), None, (0.5, True), (0.5, True), (0.5, True)]
    assert "the table goes further back" in page.text_content()
    assert "1 Jan 1900" in page.text_content()


def test_a_thin_sample_is_marked_and_not_ranked(web):
    for number in range(19):
        store(web.database, article(number, outlet="Herald" if number < 10 else "Courier"))
    rows = [cells(row)[:2] for row in web.get("/").html().xpath("//tbody/tr")]
    assert rows == [["1", "Herald 10 articles"], ["–", "Courier thin sample 9 articles"]]


def test_text_stays_text_and_only_web_addresses_are_links(web):
    store_awkward_articles(web.database)
    store(web.database, article(1))
    pages = [web.get(path, outlet=MARKUP).html() for path in ("/", "/outlet", "/compare", "/sentences", "/articles")]
    pages += [web.get("/article", id="article-awkward/0").html(), web.get("/", search=MARKUP, author=MARKUP).html()]
    pages += [lxml.html.fromstring(web.get("/", technique=MARKUP).text.replace("\\", ""))]
    with web.database.read() as connection:
        pages.append(lxml.html.fromstring(html_report.render(connection, Filters(), "day")))
    for page in pages:
        assert MARKUP in page.text_content()
        assert page.xpath("//*[@id='injected' or @onerror]") == []
        assert all(href.startswith(("/", "#", "data:text/csv")) for href in page.xpath("//a/@href"))
    assert "https://courier.example/1" in web.get("/article", id="article-1").html().xpath("//a/@href")


def test_a_pasted_text_stays_text(web):
    page = web.paste(f"The vote\n\nThey said that {MARKUP} was in the budget.").html()
    assert page.xpath("//*[@id='injected' or @onerror]") == []
    assert MARKUP in page.xpath("//textarea")[0].text


def test_no_download_holds_a_formula(web):
    store_awkward_articles(web.database)
    for name in ("rates", "trend", "phrases", "articles", "sentences", "article"):
        rows = web.get(f"/{name}.csv", outlet=FORMULA, id="article-awkward/1").rows()
        values = [value for row in rows for value in row.values()]
        assert f"'{FORMULA}" in values
        assert not any(value.startswith("=") for value in values)


def test_the_reader_marks_the_stored_words_after_an_emoji(web, cli):
    corpus.fill(web.database)
    one = next(a for a in cli.articles() if "😀" in a["title"] and any(s["spans"] for s in a["sentences"][1:]))
    page = web.get("/article", id=one["id"]).html()
    spans = [span for sentence in one["sentences"] for span in sentence["spans"]]
    assert page.xpath("//article//mark/text()") == [one["text"][span["start"] : span["end"]] for span in spans]
    assert all(TECHNIQUES[span["technique"]].meaning in page.xpath("//aside")[0].text_content() for span in spans)


def test_the_method_page_gives_the_error_of_the_model_in_force_or_says_that_it_has_none(web, tmp_path):
    figures = {"default_precision": 0.61, "default_recall": 0.32}
    measured = {"model": MODEL, "split": "test", "articles": 3, "sentences": 40, "techniques": []} | {
        "figures": {name: {"value": value, "low": 0.25, "high": 0.75} for name, value in figures.items()}
    }
    assert "No model is in force" in web.get("/method").text
    with web.database.write() as connection:
        scores.put_in_force(connection, scores.Model(MODEL, str(tmp_path)))
    assert "no measured error" in web.get("/method").text
    for content in ("{", json.dumps(measured | {"model": "other-weights"})):
        (tmp_path / "figures.json").write_text(content)
        assert "no measured error" in web.get("/method").text
    (tmp_path / "figures.json").write_text(json.dumps(measured))
    rows = [cells(row)[1:] for row in web.get("/method").html().xpath("//tbody/tr")]
    assert rows == [["61.0%", "25.0–75.0%"], ["32.0%", "25.0–75.0%"]]
    assert [float(row["value"]) for row in web.get("/error.csv").rows()] == list(figures.values())


def test_every_page_works_with_nothing_scored_and_a_mistake_gets_a_page_that_names_it(web):
    paths = ["/", "/outlet?outlet=Courier", "/compare?outlet=Courier&outlet=B&split=2025-01-01", "/sentences?page=3"]
    paths += ["/articles?show=unscored", "/feeds", "/score", "/api", "/trend.csv", "/differences.csv", "/feeds.csv"]
    assert {web.get(path).status for path in paths} == {200}
    corpus.fill(web.database)
    assert {web.get(f"{path}{'&' if '?' in path else '?'}search=nowhere").status for path in paths} == {200}
    mistakes = {
        "/?since=x": (422, "not a day"),
        "/?every=hour": (422, "Every"),
        "/?outlets=Wire": (422, "no such filter"),
        "/sentences.csv?technique=Dobut": (422, "Dobut"),
        "/sentences?page=0": (422, "count from 1"),
        "/outlet": (422, "one outlet"),
        "/article?id=none": (404, "no such article"),
        "/compare?outlet=Wire&split=0001-01-01": (200, "must lie after"),
    }
    for path, (status, cause) in mistakes.items():
        answer = web.get(path)
        assert (answer.status, cause in answer.text) == (status, True), path

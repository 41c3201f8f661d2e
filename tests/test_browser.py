"""The site in headless Chromium."""

import csv
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from monitor.web import html_report
from storage import feeds
from storage.records import Subscription
from storage.reports.filters import Filters
from tests import corpus
from tests.conftest import required
from tests.served import serve, store_awkward_articles
from tests.services import MissingService
from tests.stored import article, store
from tests.streams import PATIENCE_SECONDS

expect.set_options(timeout=1000 * PATIENCE_SECONDS)

PAGES = (
    "/",
    "/alerts",
    "/outlet?outlet=Courier&since=2025-11-01",
    "/compare?outlet=Courier&outlet=Wire&split=2025-11-02&since=2025-11-01&every=month",
    "/sentences?outlet=Wire&since=2025-11-03",
    "/articles?outlet=Wire&since=2025-11-03",
    "/article?id=article-awkward/0",
    "/article?id=article-0",
    "/score",
    "/feeds",
    "/method",
    "/api",
)
HAS_INK = "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"


# Not for the whole session: while Playwright is open, nothing else in this thread can run an event loop.
@pytest.fixture(scope="module")
def browser():
    with required():
        if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
            raise MissingService("Chromium isn't installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """It fails the test on any console error, and on any request to another host."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda asked: asked.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def web():
    with serve() as client:
        corpus.fill(client.database)
        store_awkward_articles(client.database)
        subscribe(client.database)
        yield client


def subscribe(database):
    """No role here polls it."""
    with database.write() as connection:
        feeds.add(connection, Subscription("https://courier.example/a", "Courier"))


def assert_accessible(page):
    page.evaluate("[...document.querySelectorAll('details')].slice(0, 2).forEach(details => details.open = true)")
    found = Axe().run(page).response["violations"]
    serious = {v["id"]: v["nodes"][0]["html"] for v in found if v["impact"] in ("serious", "critical")}
    assert serious == {}, page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def test_two_clicks_lead_from_the_overview_to_a_highlighted_sentence(web, page):
    page.goto(web.url)
    row = page.get_by_role("row").filter(has_text="Herald")
    assert row.locator("canvas").evaluate(HAS_INK)
    row.locator(".rate a").click()
    last = page.locator(".found li").last
    marked = last.locator("mark").all_inner_texts()
    last.locator(".note a").click()
    sentence = page.locator(".sentence:target")
    expect(sentence).to_be_in_viewport()
    assert sentence.locator("mark").all_inner_texts() == marked != []
    sentence.locator(".label").first.click()
    expect(page.locator(".glossary :target dd")).to_be_in_viewport()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_no_page_has_a_serious_violation_or_scrolls_sideways(web, page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    for path in PAGES:
        page.goto(web.url + path)
        assert_accessible(page)


def test_filters_are_set_by_keyboard_and_live_in_the_address(web, page):
    page.goto(web.url)
    for key in ("Tab", "Enter", "Tab", *"steel", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(f"{web.url}/?search=steel")
    page.get_by_role("link", name="Wire").press("Enter")
    expect(page).to_have_url(f"{web.url}/outlet?search=steel&outlet=Wire")
    page.get_by_role("link", name="Remove Words: steel").press("Enter")
    expect(page).to_have_url(f"{web.url}/outlet?outlet=Wire")


def test_a_point_of_a_chart_tells_its_figures_and_leads_to_its_sentences(web, page):
    query = "outlet=Wire&since=2025-03-01&until=2025-03-31"
    page.goto(f"{web.url}/outlet?{query}&every=month")
    [row] = web.items(f"/api/report?{query}")
    page.locator(".u-over").hover()
    expect(page.locator(".u-legend")).to_contain_text(f"{row['articles']} articles")
    page.locator(".u-over").click()
    expect(page.locator("h2")).to_have_text(f"{row['flagged']} flagged sentences")


def test_the_first_screen_shows_progress_and_a_pasted_text_is_scored_meanwhile(page):
    with serve() as web:
        subscribe(web.database)
        page.goto(f"{web.url}/score")
        page.get_by_role("textbox").fill("Traitors wreck the town\n\nThe crooked mayor is a vile and disgusting liar.")
        page.get_by_role("button", name="Score it").click()
        expect(page.locator(".sentence")).to_have_count(2)
        assert_accessible(page)
        page.goto(web.url)
        expect(page.locator("#live")).to_contain_text("0 of 1 feed polled")
        assert_accessible(page)
        store(web.database, article(1))
        expect(page.get_by_role("link", name="Courier")).to_be_visible()
        page.goto("about:blank")  # or it would ask again when the site has gone


def test_the_html_report_needs_nothing_but_itself(web, page, tmp_path):
    with web.database.read() as connection:
        (file := tmp_path / "report.html").write_text(
            html_report.render(connection, Filters(group=("Local",)), "month")
        )
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator("canvas")).to_have_count(2)
    assert page.locator("canvas").first.evaluate(HAS_INK)
    assert asked == [file.as_uri()]
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as saved:
        assert list(csv.DictReader(saved)) == web.get("/rates.csv", group="Local").rows()

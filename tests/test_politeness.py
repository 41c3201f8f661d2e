import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest
from sqlalchemy import select, update

from monitor.fetching import pace
from monitor.http.hosts import IN_FLIGHT, LONGEST_HOLD, retry_after
from storage.records import Entry
from storage.tables.fetching import holds, polls
from tests.streams import PATIENCE_SECONDS
from tests.web import Reply, redirect, rss, story

NOW = datetime(2025, 6, 10, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("validator", "condition", "value"),
    [("ETag", "If-None-Match", '"a"'), ("Last-Modified", "If-Modified-Since", "Tue, 10 Jun 2025 09:00:00 GMT")],
)
def test_polls_are_conditional_but_a_lying_validator_hides_nothing_for_long(cli, site, validator, condition, value):
    site.publish(story(1), story(2))
    listed = [story(1).item()]
    site.routes["/feed.xml"] = lambda request: (
        Reply(status=304) if request.headers[condition] == value else Reply(rss(listed), headers={validator: value})
    )
    cli.once(site.feed)
    listed.append(story(2).item())
    for _ in range(4):
        cli.once(site.feed)
    assert [request.headers[condition] for request in site.asked("/feed.xml")] == [None, value, value, value, None]
    assert len(cli.articles()) == 2
    assert len(site.asked(story(1).path)) == 1
    history = cli.sql(select(polls.c.entries, polls.c.new_entries).order_by(polls.c.id))
    assert history == [(1, 1), (None, 0), (None, 0), (None, 0), (2, 1)]


@pytest.mark.parametrize("path", ["/feed.xml", story(1).path])
def test_retry_after_holds_the_whole_host_across_restarts(cli, site, path):
    site.publish(story(1))
    site.routes[path] = Reply(status=429, headers={"Retry-After": "3600"})
    cli.once(site.feed, code=None)
    asked = len(site.requests)
    site.publish(story(1))
    cli.once(site.feed, code=1)
    assert len(site.requests) == asked
    assert "Retry-After" in cli.feeds()[0]["error"]
    assert datetime.fromisoformat(cli.feeds()[0]["next_poll"]) > datetime.now(UTC) + timedelta(minutes=50)

    cli.sql(update(holds).values(until=datetime.now(UTC)))
    cli.once(site.feed)
    assert cli.titles() == [story(1).title]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("120", NOW + timedelta(minutes=2)),
        (format_datetime(NOW + timedelta(hours=1), usegmt=True), NOW + timedelta(hours=1)),
        ("9" * 400, NOW + LONGEST_HOLD),
        ("Fri, 31 Dec 2100 23:59:59 GMT", NOW + LONGEST_HOLD),
        *((junk, None) for junk in ("", "soon", "-5", "²")),
    ],
)
def test_retry_after_is_read_in_both_forms(header, expected):
    assert retry_after(header, NOW) == expected


def test_robots_txt_is_obeyed_also_after_a_redirect(cli, site):
    site.publish(story(1), story(2, path="/private/2"), story(3, path="/private/3", link="/go"))
    site.routes["/go"] = redirect("/private/3")
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /\n\nUser-agent: spinmeter\nDisallow: /private/\n"
    cli.once(site.feed)
    assert sorted(request.path for request in site.requests) == ["/feed.xml", "/go", story(1).path, "/robots.txt"]
    assert list(cli.reasons().values()) == ["robots.txt forbids reading it"] * 2
    assert all(request.headers["User-Agent"].startswith("spinmeter/") for request in site.requests)


def test_pages_wait_while_robots_txt_fails(cli, site):
    site.publish(story(1))
    site.routes["/robots.txt"] = Reply(status=503)
    cli.once(site.feed)
    assert site.asked(story(1).path) == []
    del site.routes["/robots.txt"]
    cli.once(site.feed)
    assert cli.titles() == [story(1).title]


def test_crawl_delay_spaces_the_pages(cli, site):
    site.publish(*map(story, range(3)))
    site.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.3\n"
    cli.once(site.feed)
    _, robots, *pages = site.requests
    assert len(pages) == 3
    assert all(page.time - robots.time >= 0.3 * turn for turn, page in enumerate(pages, 1))


def test_a_host_has_four_requests_in_flight_and_no_more(cli, site):
    flying, counts, full = set(), [], threading.Event()

    def counted(body):
        def answer(request):
            flying.add(request.path)
            counts.append(len(flying))
            if len(flying) >= IN_FLIGHT:
                full.set()
            full.wait(PATIENCE_SECONDS)
            time.sleep(0.03)
            flying.remove(request.path)
            return body

        return answer

    for number in range(6):
        site.publish(story(number), story(10 + number), feed=f"/{number}.xml")
    site.routes = {path: counted(body) for path, body in site.routes.items()}
    cli.once(*(f"{site.base}/{number}.xml" for number in range(6)))
    assert (max(counts), len(cli.articles())) == (IN_FLIGHT, 12)


def test_slow_hosts_delay_no_other_even_in_the_same_feed(cli, sites, monkeypatch):
    monkeypatch.setattr("monitor.fetching.page_reader.PAGES_IN_MEMORY", 2)
    quick, slow = sites(), sites()
    stuck = [story(number, link=f"{slow.base}/{number}") for number in range(2, 14)]
    quick.publish(*stuck, story(1))
    all_stuck, quick_read = threading.Event(), threading.Event()

    def stall(_):
        all_stuck.set()
        quick_read.wait(PATIENCE_SECONDS)
        return Reply(status=404)

    slow.routes = {f"/{number}": stall for number in range(2, 14)}
    quick.routes["/robots.txt"] = lambda _: all_stuck.wait(PATIENCE_SECONDS) and ""
    quick.routes[story(1).path] = lambda _: quick_read.set() or story(1).page()
    cli.once(quick.feed)
    assert cli.titles() == [story(1).title]
    assert set(cli.reasons().values()) == {"HTTP 404 Not Found"}  # none had to time out first


@pytest.mark.parametrize(("status", "asked"), [(301, 1), (308, 1), (302, 2), (307, 2)])
def test_only_a_permanent_redirect_is_remembered(cli, site, status, asked):
    site.publish(story(1), feed="/new.xml")
    site.routes["/feed.xml"] = redirect("/new.xml", status)
    cli.once(site.feed)
    cli.once(site.feed)
    assert (len(site.asked("/feed.xml")), len(site.asked("/new.xml")), len(cli.feeds())) == (asked, 2, 1)


def test_a_permanent_redirect_that_is_undone_loses_no_feed(cli, site):
    site.publish(story(1), feed="/new.xml")
    site.routes["/feed.xml"] = redirect("/new.xml")
    cli.once(site.feed)
    site.routes.clear()
    site.publish(story(2))
    cli.once(site.feed, code=1)
    cli.once(site.feed)
    assert (len(cli.articles()), cli.feeds()[0]["moved_to"]) == (2, None)


def test_a_failing_feed_backs_off_shows_its_error_and_recovers(cli, site):
    waits = []
    for failures in (1, 2, 3):
        cli.once(site.feed, code=1)
        (feed,) = cli.feeds()
        assert (feed["health"], feed["failures"], feed["error"]) == ("failing", failures, "HTTP 404 Not Found")
        waits.append(datetime.fromisoformat(feed["next_poll"]) - datetime.fromisoformat(feed["last_poll"]))
    assert timedelta(seconds=270) <= waits[0] < waits[1] < waits[2]
    assert "HTTP 404" in cli("feeds", "list").stdout
    site.publish(story(1))
    cli.once(site.feed)
    assert [(feed["health"], feed["error"]) for feed in cli.feeds()] == [("ok", None)]
    assert cli.sql(select(polls.c.error).order_by(polls.c.id)) == [("HTTP 404 Not Found",)] * 3 + [(None,)]


def test_back_off_doubles_up_to_a_ceiling():
    waits = [pace.back_off(failures, 300) for failures in (1, 2, 3, 100_000)]
    assert waits == [300, 600, 1200, pace.LONGEST_RETRY_SECONDS]


def test_the_interval_follows_the_feeds_pace_within_bounds():
    def first(minutes):
        listed = [Entry("link", published=NOW - timedelta(minutes=minutes * age)) for age in range(1, 30)]
        return pace.interval(None, listed, len(listed), NOW, 300)

    assert [first(minutes) for minutes in (1, 20, 10_000)] == [300, 1200, 7200]
    assert pace.interval(1200, [], 3, NOW, 300) < 1200 < pace.interval(1200, [], 0, NOW, 300)


def test_polls_are_jittered():
    waits = sorted((pace.after(NOW, 1000) - NOW).total_seconds() for _ in range(50))
    assert 900 <= waits[0] < waits[-1] <= 1100
    assert sum(one != other for one, other in pairwise(waits)) > 40

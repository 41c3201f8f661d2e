"""From a feed's entry to a scored article, or to the reason why there is none."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from html import escape

import pytest
from sqlalchemy import update

from consumers.detector.sentences import MAX_SENTENCES
from monitor.feeds.parsed import MAX_ENTRIES
from monitor.fetching import pace
from storage.tables.fetching import entries
from tests.web import Reply, prose, redirect, rss, story

STORY = story(1)
WITH_FULL_TEXT = replace(STORY, in_item=f"<description>{escape(STORY.html)}</description>")
WALL = story(
    1,
    title="Before you continue",
    paragraphs=["We and our partners use cookies to personalise ads. Click Accept all to consent to our use of them."],
).page()


@pytest.mark.parametrize(
    ("page", "reason"),
    [(WALL, "consent wall"), (Reply(status=403), "HTTP 403 Forbidden"), (b"%PDF-1.7", "not an HTML page")],
    ids=["wall", "refusal", "pdf"],
)
def test_without_a_page_the_feeds_full_text_is_used_and_a_teaser_is_not(cli, site, page, reason):
    teased = story(2, in_item=f"<description>{prose(2)[0]} Read more…</description>")
    site.publish(WITH_FULL_TEXT, teased)
    site.routes |= {STORY.path: page, teased.path: page}
    cli.once(site.feed)
    assert [article["text"] for article in cli.articles()] == [f"{STORY.title}\n\n{STORY.body}"]
    assert cli.reasons() == {teased.title: reason}
    assert [(row["articles"], row["unscored"]) for row in cli.json("report")] == [(1, 1)]


def test_another_feeds_full_text_rescues_a_walled_story(cli, site):
    site.publish(STORY)
    site.publish(WITH_FULL_TEXT, feed="/full.xml")
    site.routes[STORY.path] = WALL
    cli.once(site.feed)
    cli.once(f"{site.base}/full.xml")
    assert (cli.titles(), cli.reasons()) == ([STORY.title], {})


def test_a_wall_put_up_later_never_replaces_the_story(cli, site):
    site.publish(STORY)
    cli.once(site.feed)
    site.publish(replace(STORY, title="Edited"))
    site.routes[STORY.path] = WALL
    cli.once(site.feed)
    assert ([article["text"] for article in cli.articles()], cli.reasons()) == ([f"{STORY.title}\n\n{STORY.body}"], {})


@pytest.mark.parametrize("status", [429, 500, 503, "hang"])
def test_a_failed_page_is_read_after_a_restart_although_it_left_the_feed(cli, site, monkeypatch, status):
    site.publish(STORY)
    site.routes[STORY.path] = site.hang if status == "hang" else Reply(status=status)
    with monkeypatch.context() as patch:
        patch.setenv("SPINMETER_TIMEOUT", "1")
        cli.once(site.feed)
    assert "tried again" in cli.reasons()[STORY.title]
    site.publish(story(2))
    site.routes[STORY.path] = STORY.page()
    cli.once(site.feed)
    assert (cli.titles(), cli.reasons()) == ([STORY.title, story(2).title], {})


def test_a_teaser_never_replaces_the_story(cli, site):
    site.publish(STORY)
    cli.once(site.feed)
    site.publish(replace(STORY, in_item=f"<description>{escape(story(1, paragraphs=prose(1, 5)).html)}</description>"))
    site.routes[STORY.path] = WALL
    cli.once(site.feed)
    assert [article["text"] for article in cli.articles()] == [f"{STORY.title}\n\n{STORY.body}"]


def test_a_dead_link_that_redirects_is_no_story_and_a_moved_one_is(cli, site):
    targets = {1: "/", 2: "/news/", 3: "/subscribe?next=3", 4: "/offers", 5: "/news/moved", 6: "/news/6"}
    stories = [story(number, path=f"/news/{number}/slug") for number in targets]
    site.publish(*stories)
    landing = story(0, title="Courier", paragraphs=prose("blurbs")).page()
    for one, (number, target) in zip(stories, targets.items(), strict=True):
        site.routes |= {one.path: redirect(target), target: landing if number < 5 else one.page()}
    cli.once(site.feed)
    assert cli.reasons() == {one.title: "redirects away from the story" for one in stories[:4]}
    assert cli.titles() == [one.title for one in stories[4:]]


def test_a_missing_page_is_tried_a_few_times(cli, site):
    stories = [story(number) for number in (1, 2, 3)]
    site.publish(*stories)
    pages = dict(site.routes)
    site.routes[stories[0].path] = story(0, title="Down for maintenance", paragraphs=["Please try again later."]).page()
    del site.routes[stories[1].path], site.routes[stories[2].path], pages[stories[2].path]
    cli.once(site.feed)
    site.routes = pages
    cli.sql(update(entries).values(attempts=pace.LOOK_AGAIN_TIMES))
    cli.once(site.feed)
    assert (cli.titles(), cli.feeds()[0]["waiting"]) == ([one.title for one in stories[:2]], 0)


def test_an_unread_story_has_one_row_however_its_link_changes(cli, site):
    for poll, page in enumerate([WALL, WALL, STORY.page(), WALL]):
        site.publish(replace(STORY, link=f"{STORY.path}?t={poll}"))
        site.routes[STORY.path] = page
        cli.once(site.feed)
        assert [(row["articles"], row["unscored"]) for row in cli.json("report")] == [(0, 1) if poll < 2 else (1, 0)]


def test_a_cut_or_suffixed_title_gives_way_to_the_pages(cli, site):
    titles = {1: "Council takes deci...", 2: f"{story(2).title} - Courier", 3: "Quite another headline"}
    site.publish(*map(story, titles))
    site.routes["/feed.xml"] = rss(story(number, title=title).item() for number, title in titles.items())
    cli.once(site.feed)
    assert cli.titles() == [story(1).title, story(2).title, titles[3]]


def test_entries_without_a_link_are_warned_of(cli, site, caplog):
    site.routes["/feed.xml"] = rss(f"<item><title>Note {number}</title></item>" for number in (1, 2))
    cli.once(site.feed)
    assert "skipped 2 of its entries" in caplog.text


def test_an_atom_entrys_time_of_update_comes_after_the_pages_date(cli, site):
    site.publish(story(1, head='<meta property="article:published_time" content="2025-03-04T05:06:00Z">'), story(2))
    entry = '<entry><link href="/news/story-{}"/><updated>2025-08-01T00:00:00Z</updated></entry>'
    site.routes["/feed.xml"] = f'<feed xmlns="http://www.w3.org/2005/Atom">{entry.format(1)}{entry.format(2)}</feed>'
    cli.once(site.feed)
    assert [(a["published_source"], a["published"][:10]) for a in cli.articles()] == [
        ("page", "2025-03-04"),
        ("feed_update", "2025-08-01"),
    ]


def test_a_page_that_fails_for_a_week_is_given_up_with_its_reason(cli, site):
    site.publish(STORY)
    site.routes[STORY.path] = Reply(status=500)
    cli.once(site.feed)
    cli.sql(update(entries).values(attempts=pace.TRY_PAGE_TIMES, first_seen=datetime.now(UTC) - timedelta(days=8)))
    cli.once(site.feed)
    assert cli.reasons() == {STORY.title: "HTTP 500 Internal Server Error"}
    assert cli.feeds()[0]["waiting"] == 0


def test_other_languages_are_recorded_and_not_scored(cli, site):
    french = "Le conseil municipal a approuvé mardi la rénovation du port, après un long débat entre les élus."
    site.publish(story(1, title="Le port sera rénové", paragraphs=[french, "Les travaux commenceront en mars."]))
    cli.once(site.feed)
    assert cli.articles() == []
    assert cli.reasons()["Le port sera rénové"].startswith("not English")


def test_the_date_is_the_feeds_then_the_pages_then_the_first_sight(cli, site):
    on_page = '<meta property="article:published_time" content="2025-03-04T05:06:00+01:00">'
    started = datetime.now(UTC)
    site.publish(
        story(1, head=on_page),
        story(2, date="", head=on_page),
        story(3, date="2999-01-01T00:00:00Z", head=on_page),
        story(4, date="03/04/25"),
        story(5, date="", head=on_page.replace("2025", "2999")),
    )
    cli.once(site.feed)
    found = {int(article["url"][-1]): (article["published_source"], article["published"]) for article in cli.articles()}
    assert found[1] == ("feed", "2025-06-10T00:01:00+00:00")
    assert found[2] == found[3] == ("page", "2025-03-04T04:06:00+00:00")
    for source, date in (found[4], found[5]):
        assert source == "first_seen"
        assert started <= datetime.fromisoformat(date) <= datetime.now(UTC)


def test_feed_section_authors_and_opinion_are_kept(cli, site):
    site.publish(
        story(1, in_item="<category>World</category><author>Ada Korrin</author>"),
        story(2, path="/opinion/story-2", head='<meta name="author" content="Edric Pellam">'),
        story(3, head='<meta property="article:section" content="Editorials">'),
    )
    cli.once(site.feed)
    assert [(a["feed"], a["section"], a["authors"], a["opinion"]) for a in cli.articles()] == [
        (site.feed, "World", ["Ada Korrin"], False),
        (site.feed, None, ["Edric Pellam"], True),
        (site.feed, "Editorials", [], True),
    ]


@pytest.mark.parametrize(("written", "header"), [("cp1252", "windows-1252"), ("utf-8", "utf-8"), ("cp1252", "utf-8")])
def test_a_page_that_declares_no_charset_is_read_right(cli, site, written, header):
    accented = story(1, paragraphs=["Zoë Müller’s crêperie pays €5 a day – “for now”.", *prose(1)])
    site.publish(accented)
    page = accented.page().replace('<meta charset="utf-8">', "").encode(written)
    site.routes[accented.path] = Reply(page, headers={"Content-Type": f"text/html; charset={header}"})
    cli.once(site.feed)
    assert cli.articles()[0]["text"].endswith(accented.body)


@pytest.mark.usefixtures("on_each_database")
def test_unstorable_characters_and_long_values_in_a_feed_spoil_nothing(cli, site):
    odd, long = "\0\ud800", "".join(f"{number:x}" for number in range(3000))
    items = [
        {"id": odd + long, "url": f"{path}?{long}{odd}", "title": title + odd, "tags": [long + odd]}
        | {"authors": [{"name": long + odd}], "content_html": odd}
        for path, title in ((STORY.path, STORY.title), ("/missing", "Missing"))
    ]
    site.publish(STORY)
    site.routes["/feed.xml"] = json.dumps({"version": "https://jsonfeed.org/version/1", "title": long, "items": items})
    cli.once(site.feed)
    assert (cli.titles(), cli.reasons()) == ([STORY.title], {"Missing": "HTTP 404 Not Found"})


def test_an_article_of_10_000_sentences_is_scored_and_one_past_the_limit_is_refused(cli, site):
    def lines(count):
        return [" ".join(f"They said {n}." for n in range(start, start + 50)) for start in range(0, count, 50)]

    site.publish(story(1, paragraphs=lines(10_000)), story(2, paragraphs=lines(MAX_SENTENCES + 50)))
    cli.once(site.feed)
    assert [row["sentences"] for row in cli.json("report")] == [10_001]
    assert cli.reasons()[story(2).title].startswith("too long")


def test_a_feed_of_5_000_entries_is_read_and_one_past_the_limit_is_refused(cli, site):
    site.routes = {
        "/feed.xml": rss(f"<item><link>/{number}</link></item>" for number in range(5000)),
        "/huge.xml": rss(["<item><link>/a</link></item>"] * (MAX_ENTRIES + 1)),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("storage.fetching.entries.queues_due", lambda *_: set())  # its pages would only take time
        cli.once(site.feed, f"{site.base}/huge.xml")
    assert [(feed["waiting"], feed["error"]) for feed in cli.feeds()] == [
        (5000, None),
        (0, f"the feed has more than {MAX_ENTRIES:,} entries"),
    ]

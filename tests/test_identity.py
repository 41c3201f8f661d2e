"""One story is one article however its feed respells it, and two stories stay two."""

from dataclasses import replace
from html import escape

import pytest

from tests.web import prose, redirect, rss, story

FIRST = story(1)
EDITED = [*FIRST.paragraphs[:10], *prose("correction", 2)]
LATER = "2025-06-10T18:00:00Z"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param({}, {"title": "New headline", "path": "/news/new"}, id="slug and headline, no id"),
        pytest.param(
            {"guid": "a"},
            {"guid": "b", "title": "New headline", "path": "/news/new", "paragraphs": EDITED},
            id="slug, headline, id and body",
        ),
        pytest.param(
            {"guid": "a"},
            {"guid": "a", "title": "New headline", "path": "/news/new", "date": LATER, "paragraphs": EDITED},
            id="only the id stays",
        ),
        pytest.param(
            {"guid": "a"},
            {
                "guid": "a",
                "title": "New headline",
                "path": "/news/new",
                "paragraphs": [*FIRST.paragraphs[:4], *prose("rewritten", 20)],
            },
            id="a newsflash is written up",
        ),
        pytest.param(
            {"guid": "a"}, {"guid": "b", "title": "New", "path": "/new", "date": LATER}, id="only the body stays"
        ),
        pytest.param({}, {"path": "/news/again", "date": LATER}, id="reposted"),
        pytest.param({}, {"link": FIRST.path + "?fresh=8271", "date": LATER}, id="an unknown parameter"),
        pytest.param({}, {"link": FIRST.path + "?utm_id=1#top", "title": "New headline"}, id="tracking and headline"),
        pytest.param(
            {},
            {"path": FIRST.path + "/amp", "canonical": FIRST.path, "title": "Shorter", "date": LATER},
            id="AMP",
        ),
        pytest.param({}, {"paragraphs": EDITED, "date": LATER}, id="body, with a new date"),
        pytest.param({}, {"paragraphs": EDITED, "in_item": "<description>Updated</description>"}, id="body"),
    ],
)
def test_a_changed_story_is_a_revision(cli, site, before, after):
    latest = replace(FIRST, **after)
    for version in (replace(FIRST, **before), latest):
        site.publish(version, story(2))
        cli.once(site.feed)
    revised, other = cli.articles()
    assert revised["text"] == f"{latest.title}\n\n{latest.body}"
    assert revised["earlier_titles"] == ([FIRST.title] if latest.title != FIRST.title else [])
    assert revised["published"] == "2025-06-10T00:01:00+00:00"
    assert [(row["articles"], row["sentences"], row["unscored"]) for row in cli.json("report")] == [
        (2, len(latest.paragraphs) + 1 + len(other["sentences"]), 0)
    ]


def from_one_template(number, **changes):
    return story(number, paragraphs=[*prose(number, 2), *prose("template", 10)], **changes)


@pytest.mark.parametrize(
    "shared",
    [
        {"guid": "same"},
        {"date": LATER},
        {"guid": "same", "date": LATER},
        {"canonical": "/"},
        {"canonical": "/news"},
        {"canonical": "/news/story-1"},
        {"canonical": "/news/story-1", "guid": "same", "date": LATER},
        {"title": "Today's results"},
    ],
    ids=str,
)
def test_similar_stories_that_share_a_wrong_clue_stay_apart(cli, site, shared):
    stories = [from_one_template(number, **shared) for number in (1, 2, 3)]
    site.publish(*stories)
    cli.once(site.feed)
    assert sorted(article["url"] for article in cli.articles()) == [site.base + one.path for one in stories]


@pytest.mark.parametrize("left_out", ["guid", "date", "canonical"])
def test_two_wrong_clues_merge_nothing_across_polls(cli, site, left_out):
    shared = {"guid": "same", "date": LATER, "canonical": "/latest"}
    del shared[left_out]
    for number in (1, 2):
        site.publish(story(number, **shared))
        cli.once(site.feed)
    assert len(cli.articles()) == 2


@pytest.mark.parametrize("shared", [{"guid": "same"}, {"date": LATER}, {"canonical": "/latest"}], ids=str)
def test_a_wrong_clue_merges_nothing_across_polls(cli, site, shared):
    for number in (1, 2):
        site.publish(story(number, title="Morning briefing", **shared))
        cli.once(site.feed)
    assert len(cli.articles()) == 2


def test_a_similar_story_that_joins_a_shared_id_later_is_new(cli, site):
    stories = [from_one_template(number, guid="same") for number in (1, 2)]
    for count in (1, 2):
        site.publish(*stories[:count])
        cli.once(site.feed)
    assert cli.titles() == [one.title for one in stories]


def test_a_parameter_can_name_the_article(cli, site):
    stories = [story(number, link=f"/read?id={number}&utm_source=rss") for number in (1, 2)]
    site.routes = {one.link: one.page() for one in stories} | {"/feed.xml": rss(one.item() for one in stories)}
    cli.once(site.feed)
    assert [article["url"] for article in cli.articles()] == [f"{site.base}/read?id={number}" for number in (1, 2)]


def test_links_that_lead_to_one_page_give_one_article_at_its_address(cli, site):
    amp = replace(FIRST, path="/amp/story-1", canonical=FIRST.path, title="A shorter headline")
    site.publish(amp, *(replace(FIRST, link=f"/click/{code}") for code in "ab"))
    site.routes |= {f"/click/{code}": redirect(FIRST.path + "?utm_medium=feed", 302) for code in "ab"}
    cli.once(site.feed)
    assert [article["url"] for article in cli.articles()] == [site.base + FIRST.path]
    assert cli.reasons() == {}


@pytest.mark.parametrize("step", [1, -1])
def test_a_shorter_amp_page_gives_way_to_the_whole_story(cli, site, step):
    amp = replace(
        FIRST,
        path=FIRST.path + "/amp",
        title="Short",
        canonical=FIRST.path,
        paragraphs=FIRST.paragraphs[:5],
        date=LATER,
    )
    for version in [FIRST, amp][::step]:
        site.publish(version)
        cli.once(site.feed)
    assert [article["text"] for article in cli.articles()] == [f"{FIRST.title}\n\n{FIRST.body}"]


def test_links_that_differ_by_a_word_or_a_fragment_stay_apart(cli, site):
    named = [story(number, link=f"/read?ref={word}") for number, word in ((1, "tram"), (2, "homeless"), (3, "home"))]
    parts = [story(n, link=f"/all#{n}", in_item=f"<description>{escape(story(n).html)}</description>") for n in (4, 5)]
    site.routes = {one.link: one.page() for one in named} | {"/all": parts[0].page()}
    site.routes["/feed.xml"] = rss(one.item() for one in named + parts)
    cli.once(site.feed)
    assert sorted(a["text"] for a in cli.articles()) == [f"{one.title}\n\n{one.body}" for one in named + parts]


@pytest.mark.parametrize(("guid", "count"), [("{}/?p=1", 1), ("1", 2)])
def test_feeds_with_different_titles_share_an_article_only_by_its_permalink(cli, site, guid, count):
    first = replace(FIRST, guid=guid.format(site.base))
    site.publish(first)
    site.publish(replace(first, path="/politics/story-1"), feed="/politics.xml", title="Politics")
    cli.once(site.feed, f"{site.base}/politics.xml")
    assert len(cli.articles()) == count


def test_a_second_feed_adds_opinion_and_its_stale_title_undoes_no_edit(cli, site):
    site.publish(FIRST)
    cli.once(site.feed)
    site.publish(replace(FIRST, in_item="<category>World</category><category>Opinion</category>"), feed="/other.xml")
    site.publish(replace(FIRST, title="New headline"))
    cli.once(site.feed)
    cli.once(f"{site.base}/other.xml")
    assert [(a["title"], a["opinion"]) for a in cli.articles()] == [("New headline", True)]


def test_a_story_in_two_feeds_is_read_once(cli, site):
    site.publish(FIRST, story(2))
    site.publish(replace(FIRST, link=FIRST.path + "?utm_source=politics"), feed="/politics.xml", title="Politics")
    cli.once(site.feed, f"{site.base}/politics.xml")
    assert len(cli.articles()) == 2
    assert len(site.asked(FIRST.path)) == 1


def test_a_story_under_two_sections_of_one_outlet_counts_once(cli, site):
    site.publish(FIRST)
    site.publish(replace(FIRST, path="/politics/story-1"), feed="/politics.xml")
    cli.once(site.feed, f"{site.base}/politics.xml")
    assert cli.titles() == [FIRST.title]


def test_wire_copy_counts_for_each_outlet_unless_left_out(cli, sites):
    courier, herald = sites(), sites()
    courier.publish(FIRST, story(2))
    herald.publish(replace(FIRST, paragraphs=EDITED, canonical=courier.base + FIRST.path), title="Herald")
    cli.once(courier.feed, herald.feed)
    assert {row["outlet"]: row["articles"] for row in cli.json("report")} == {"Courier": 2, "Herald": 1}
    assert [article["title"] for article in cli.articles("--no-syndicated")] == [story(2).title]

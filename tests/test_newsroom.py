from datetime import UTC, datetime, timedelta
from io import BytesIO
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, build_opener

import feedparser
import pytest
import trafilatura

from monitor.demo import newsroom
from monitor.demo.site import Story, serve_stories


def get(url):
    with build_opener(ProxyHandler({})).open(url) as response:
        return response.read()


def read_feed(url):
    feed = feedparser.parse(BytesIO(get(url)))
    assert not feed.bozo
    return feed


def test_every_story_is_in_a_feed_and_its_page_gives_its_text():
    now = datetime.now(UTC)
    expected = {(story.outlet, story.title): story.text for story in newsroom.stories(now)}
    served = {}
    with newsroom.serve() as urls:
        for feed in map(read_feed, urls):
            for entry in feed.entries:
                assert now - timedelta(days=30) < datetime(*entry.published_parsed[:6], tzinfo=UTC) < now
                text = trafilatura.extract(get(entry.link))
                served[feed.feed.title, entry.title] = text.removeprefix(entry.title).strip()
    assert len(urls) == 4
    assert served == expected


def test_awkward_stories_get_valid_feeds_and_pages_of_their_own():
    stories = [Story(outlet, "Fish & chips\x0c?", f"1 < {n} <b>", None) for n, outlet in enumerate(["Ő", "Ű", "Ő"])]
    with serve_stories(stories) as urls:
        feeds = [read_feed(url) for url in urls]
        pages = [get(entry.link).decode() for feed in feeds for entry in feed.entries]
    assert [feed.feed.title for feed in feeds] == ["Ő", "Ű"]
    for page, number in zip(pages, [0, 2, 1], strict=True):
        assert f"<p>1 &lt; {number} &lt;b&gt;</p>" in page


def test_other_paths_are_not_found_and_the_server_stops():
    with newsroom.serve() as urls, pytest.raises(HTTPError, match="404"):
        get(urls[0] + ".missing")
    with pytest.raises(URLError, match="refused"):
        get(urls[0])

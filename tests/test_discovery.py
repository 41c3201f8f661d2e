from monitor.feeds.discovery import find_feeds

HOME = "https://www.courier.test/"


def announced(href, title="", kind="rss+xml"):
    return f'<link rel="alternate" type="application/{kind}" title="{title}" href="{href}">'


def found(*tags):
    return [address.removeprefix(HOME) for address in find_feeds("".join(tags).encode(), HOME)]


def test_announced_feeds_come_in_order_and_outrank_links():
    assert found(announced("/feed/"), announced("world/rss"), '<a href="/sport.rss">Sport</a>') == [
        "feed/",
        "world/rss",
    ]


def test_one_feed_in_several_formats_is_found_once():
    assert found(announced("/rss.xml"), announced("/atom.xml", kind="atom+xml")) == ["rss.xml"]
    assert found(announced("/a", "News (RSS 2.0)"), announced("/b", "News (Atom)", "atom+xml")) == ["a"]


def test_sections_that_share_a_title_are_all_found():
    assert found(announced("/rss/1", "RSS"), announced("/rss/2", "RSS")) == ["rss/1", "rss/2"]


def test_readers_comments_are_left_out_but_the_comment_section_is_not():
    tags = (
        announced("/comments/feed/"),
        announced("/c", "Courier » Comments Feed"),
        announced("/comment/rss", "Comment"),
    )
    assert found(*tags) == ["comment/rss"]


def test_other_alternates_are_not_feeds():
    assert found(announced("/wp-json/wp/v2/pages/2", "JSON", "json"), announced("/oembed", kind="json+oembed")) == []


def test_the_base_element_and_letter_case_are_respected():
    assert found('<base href="/en/"><LINK REL="Alternate" TYPE="application/RSS+xml" HREF="f?a&amp;b">') == ["en/f?a&b"]


def test_links_count_if_nothing_is_announced():
    assert found(
        '<a href="/subscribe">RSS</a><a href="/feedback">Write</a><a href="https://social.test/dialog/feed?x">Share</a>'
        '<a href="/news.rss">News</a><a href="https://feeds.courier.test/world/rss.xml">World</a>'
    ) == ["news.rss", "https://feeds.courier.test/world/rss.xml", "subscribe"]


def test_an_empty_or_binary_page_has_no_feeds():
    assert find_feeds(b"", HOME) == find_feeds(bytes(range(256)), HOME) == []

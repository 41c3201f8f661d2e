import gzip
import json
import pickle
from datetime import UTC, datetime

import pytest

from monitor.feeds.formats import MAX_ENTRIES, parse_feed
from storage.errors import BadInput
from storage.records import Entry

URL = "http://courier.test/news/feed.xml"
NINE = datetime(2025, 6, 10, 9, tzinfo=UTC)
TITLE = "“Déjà vu” costs €8m"
SITEMAP = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc> /a?x=1&y=2 </loc><news:news>
<news:publication><news:name>Courier</news:name></news:publication><news:title>Caf&eacute;</news:title>
<news:publication_date>2025-06-10T09:00Z</news:publication_date></news:news><odd:36/></url></urlset>"""


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>Courier</title>{body}</channel></rss>'


def only_entry(document, charset=None):
    (entry,) = parse_feed(document.encode() if isinstance(document, str) else document, URL, charset).entries
    return entry


def test_real_feeds_give_their_expected_values(data):
    lines = (data / "feeds/expected.jsonl").read_text("utf-8").splitlines()
    assert lines
    for expected in map(json.loads, lines):
        feed = parse_feed((data / "feeds" / expected["file"]).read_bytes(), expected.get("feed_url", URL))
        first = feed.entries[0]
        date = first.published or first.updated
        assert expected == expected | {
            "entries": len(feed.entries),
            "first_title": first.title or None,
            "first_link": first.link,
            "first_published": date and f"{date:%Y-%m-%dT%H:%M:%SZ}",
        }
        assert pickle.loads(pickle.dumps(feed)) == feed


def test_rss_entry():
    entry = only_entry(
        rss("""<title>A</title><link>/a</link><guid>7</guid><pubDate>Tue, Jun 10 2025 11:00 AM CEST</pubDate>
        <category>World</category><author>ann@courier.test (Ann Lee)</author><description>Teaser</description>
        <content:encoded><![CDATA[<p>The whole & true story</p>]]></content:encoded>""")
    )
    content = "<p>The whole & true story</p>"
    assert entry == Entry("http://courier.test/a", "7", "A", NINE, None, content, "World", ("Ann Lee",))


def test_atom_links_follow_xml_base_and_prefer_the_page():
    feed = parse_feed(
        b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/2025/">
        <entry xml:base="local/"><link rel="enclosure" href="a.mp3"/><link href="a"/></entry>
        <entry><link type="application/pdf" href="b.pdf"/><link href="b"/><updated>2025-06-10T09:00:00Z</updated>
        <content>1 &lt; 2</content></entry></feed>""",
        URL,
    )
    assert [e.link for e in feed.entries] == ["http://courier.test/2025/local/a", "http://courier.test/2025/b"]
    assert (feed.entries[1].published, feed.entries[1].updated) == (None, NINE)
    assert feed.entries[1].content == "<p>1 &lt; 2</p>"


@pytest.mark.parametrize(
    ("item", "link"),
    [
        ("<link>a</link>", "http://courier.test/news/a"),
        ("<link>//other.test/a</link>", "http://other.test/a"),
        ("<link>\n  http://courier.test/a?x=1&copy=2&amp;y=3\n</link>", "http://courier.test/a?x=1&copy=2&y=3"),
        (f"<link>/a?{'x' * 9000}</link>", f"http://courier.test/a?{'x' * 9000}"),
        ("<link/><guid>http://courier.test/a</guid>", "http://courier.test/a"),
        ("<guid>/a</guid>", "http://courier.test/a"),
        ("<guid>1234</guid>", ""),
        ("<link>javascript:void(0)</link>", ""),
        ("<link>http://[broken/a</link>", ""),
    ],
    ids=lambda value: value[:40],
)
def test_links(item, link):
    assert only_entry(rss(item)).link == link


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("Q&amp;A: &lt; 3 years?", "Q&A: < 3 years?"),
        ("Q&A: < 3 years, AT&T &notes;", "Q&A: < 3 years, AT&T &notes;"),
        ("a &lt;b and c&gt; d, says &lt;name withheld&gt;", "a <b and c> d, says <name withheld>"),
        ("<![CDATA[<em>Analysis:</em> this &amp; that<br/>again]]>", "Analysis: this & that again"),
        ('<span class="live">Live</span> now', "Live now"),
        ("&amp;lt;b&amp;gt;It&amp;amp;#8217;s&amp;lt;/b&amp;gt;", "It’s"),
        ("ground &ndash; caf&eacute;&nbsp;owners&#146;", "ground – café owners’"),
        ("Fund\0ing\x08 agreed&#0;&#8;\x0bfor\n  all&#xD800;&#99999999;", "Funding agreed for all"),
    ],
)
def test_titles_are_plain_text(markup, title):
    assert only_entry(rss(f"<title>{markup}</title>")).title == title


@pytest.mark.parametrize("junk", ["", "\n\n  ", "<br /><b>Warning</b>: x.php<br />\n", "<!-- <feed> -->"])
@pytest.mark.parametrize(
    ("written", "declared", "served"),
    [
        ("utf-8", "utf-8", "iso-8859-1"),
        ("utf-8", "iso-8859-1", None),
        ("utf-8-sig", "utf-16", None),
        ("utf-16", "utf-8", "utf-8"),
        ("cp1252", "iso-8859-1", "utf-8"),
        ("cp1252", "utf-8", "utf-8"),
        ("cp1252", "no-such", "hex"),
        ("gb18030", "gb2312", "iso-8859-1"),
        ("mac-roman", "utf-8", "macintosh"),
    ],
)
def test_wrong_labels_and_junk_around_the_feed(junk, written, declared, served):
    document = f'{junk}<?xml version="1.0" encoding="{declared}"?>{rss(f"<title>{TITLE}</title>")}{junk}'
    assert only_entry(document.encode(written), served).title == TITLE


def test_a_stray_byte_spoils_nothing_else():
    document = rss(f"<title>{TITLE}</title>", "<title>It@s</title>").encode().replace(b"@", b"\x92")
    assert [entry.title for entry in parse_feed(document, URL).entries] == [TITLE, "It’s"]


def test_a_cut_off_feed_gives_its_whole_entries():
    document = rss("<link>/first</link>", "<link>/second</link>").partition("ond<")[0]
    assert [e.link for e in parse_feed(document.encode(), URL).entries if e.link] == ["http://courier.test/first"]


def test_json_feed():
    item = {"id": 7, "url": "/a", "title": "A\0 &amp; B", "content_text": "1 < 2\n\nSo", "tags": ["World"]}
    items = [item | {"date_published": "2025-06-10T11:00:00+02:00"}, "junk"]
    feed = {"version": "https://jsonfeed.org/version/1.1", "authors": [{"name": "Ann"}], "items": items}
    content = "<p>1 &lt; 2</p><p>So</p>"
    expected = Entry("http://courier.test/a", "7", "A & B", NINE, None, content, "World", ("Ann",))
    assert only_entry(json.dumps(feed)) == expected
    assert only_entry(f"<b>Warning</b>: x.php\n{json.dumps(feed)}") == expected


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_news_sitemap(pack):
    feed = parse_feed(pack(SITEMAP.encode()), URL)
    assert (feed.title, feed.entries) == ("Courier", (Entry("http://courier.test/a?x=1&y=2", None, "Café", NINE),))


def test_a_sitemap_index_lists_the_newest_first():
    children = [("undated", ""), ("old", "2024-01-01"), ("new", "2025-01-01")]
    index = "".join(f"<sitemap><loc>/{name}</loc><lastmod>{day}</lastmod></sitemap>" for name, day in children)
    feed = parse_feed(f"<sitemapindex>{index}</sitemapindex>".encode(), URL)
    assert feed.sitemaps == tuple(f"http://courier.test/{name}" for name in ("new", "old", "undated"))


@pytest.mark.parametrize("empty", [rss(), "<feed/>", "<urlset/>", '{"version": "https://jsonfeed.org/version/1"}'])
def test_an_empty_feed_is_no_error(empty):
    assert parse_feed(empty.encode(), URL).entries == ()


def test_own_entities_are_expanded_and_files_are_never_opened(tmp_path):
    (file := tmp_path / "private.xml").write_text(rss("<title>private</title>"))
    doctype = f'<!DOCTYPE rss [<!ENTITY own "Courier"><!ENTITY file SYSTEM "{file.as_uri()}">]>'
    assert only_entry(doctype + rss("<title>&own; &file;</title>")).title == "Courier &file;"
    with pytest.raises(BadInput, match="not RSS"):
        parse_feed(bytes(file), URL)


def nested_entities():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE rss [<!ENTITY e0 "ha">{levels}]>{rss("<title>&e10;</title>")}'.encode()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" ", "empty"),
        (lambda: b"<!DOCTYPE html><html><body><rss></rss></body></html>", "web page"),
        (lambda: b"<opml></opml>", "OPML"),
        (lambda: b'{"error": "gone"}', "not a JSON Feed"),
        (lambda: b'{"items": [', "not valid JSON"),
        (lambda: b"<rss><channel><item><link>http://cour", "cut off"),
        (lambda: gzip.compress(SITEMAP.encode())[:-20], "cut off"),
        (lambda: gzip.compress(b" " * 10**6) * 51, "50 MB"),
        (nested_entities, "50 MB"),
        (lambda: rss(*[""] * (MAX_ENTRIES + 1)).encode(), "50,000 entries"),
        (lambda: json.dumps({"items": [{"url": "/a"}] * (MAX_ENTRIES + 1)}).encode(), "50,000 entries"),
    ],
)
def test_refusals_name_their_cause(make, cause):
    with pytest.raises(BadInput, match=cause):
        parse_feed(make(), URL)

import json
import re
from xml.etree import ElementTree

import pytest

from monitor.feeds.lists import built_in, read_list, write_csv, write_opml
from storage.errors import BadInput
from storage.records import Subscription

A, B = "https://a.test/rss?x=1&copy=2", "https://b.test/feed"
FEEDS = [Subscription(A, "Café Courier", "Left"), Subscription(B, "Daily")]
CSV = f"feed_url,outlet,group\n{A},Café Courier,Left\n{B},Daily,\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "list").write_bytes(text.encode(encoding))
        return read_list(tmp_path / "list")

    return read


def test_real_opml_gives_every_feed(data):
    lines = (data / "opml/expected.jsonl").read_text().splitlines()
    assert lines
    for expected in map(json.loads, lines):
        path = data / "opml" / expected["file"]
        feeds = read_list(path)
        assert len(feeds) == expected["feeds"]
        assert [feed.url for feed in feeds] == re.findall(r'xmlUrl="([^"]+)"', path.read_text("utf-8"))
        assert all(feed.outlet for feed in feeds)


def test_ill_formed_opml(read):
    assert read(
        f"""<opml><body><outline text="All"><outline title='Left'>
        <outline text="The "Real" News & Views" description="<a href="x">y</a> > z" XMLURL="{A}"/></outline>
        <!-- <outline xmlUrl="https://off.test/"/> --><outline text="A note"/>
        <outline text="Unclosed" xmlUrl="https://c.test/"></outline></outline>
        <outline text="Daily" xmlUrl={B} /></body></opml>"""
    ) == [
        Subscription(A, 'The "Real" News & Views', "Left"),
        Subscription("https://c.test/", "Unclosed", "All"),
        FEEDS[1],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("\n", "\r"),
        CSV.replace(",", "\t").replace("\n", "\r\n"),
        "sep=;\n" + CSV.replace(",", ";"),
        "My feeds,,\n,,\n" + CSV.replace("feed_url,outlet", " Feed URL , OUTLET") + ",,\n\n# the end, really\n",
        f'Name,URL,Feed URL,Group\n"Café Courier",https://a.test/,{A},Left\nDaily,https://b.test/,{B}\n',
        write_opml(FEEDS),
    ],
)
def test_lists_as_people_save_them(read, text, encoding):
    assert read(text, encoding) == FEEDS


def test_plain_addresses(read):
    feeds = read(f"# Mine\n\n{A}  # best\n b.test/feed\n{A}\nfeed://c.test/x\nhttps://d.test/0,1,2.xml")
    assert feeds == [Subscription(url) for url in (A, B, "http://c.test/x", "https://d.test/0,1,2.xml")]


@pytest.mark.parametrize("write", [write_opml, write_csv])
def test_export_round_trips(read, write):
    feeds = [Subscription(A, '=1+1 "A" & B\'s <3', "@left, far"), Subscription(B), Subscription(f"{B}/2", "'-x")]
    assert read(write(feeds)) == feeds
    assert read(write([])) == []


def test_exported_opml_is_well_formed():
    assert [outline.get("xmlUrl") for outline in ElementTree.fromstring(write_opml(FEEDS)).iter("outline")] == [
        None,
        A,
        B,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "list: the file is empty"),
        (f"Feeds\n{CSV}ftp://c.test/,C,", "list, row 5: 'ftp://c.test/' is not an http"),
        (f"{CSV},Nameless,", "row 4: the feed's address is missing"),
        (f"{CSV}{B},A, B and C,Left", "row 4: 4 cells under 3 headers"),
        (f"{B},Daily", "row 1: .* needs a header that names feed_url"),
        (f"Daily,{B}", "row 1: .* needs a header that names feed_url"),
        ('<opml>\n<outline xmlUrl="nonsense"/></opml>', "line 2: 'nonsense' is not"),
        ('<opml>\n<outline xmlUrl="https://a.te', "line 2: the OPML is cut off"),
        ("<rss></rss>", "not a list of feeds"),
        ("PK\3\4\0\0\0\0\0\0", "list: not a text file"),
    ],
)
def test_messages_name_the_row_and_the_cause(read, text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_every_built_in_feed_has_its_own_outlet():
    feeds = built_in()
    assert len({feed.outlet for feed in feeds} - {None}) == len(feeds) > 20

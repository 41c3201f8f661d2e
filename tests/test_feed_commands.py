import json

import pytest

from storage.errors import BadInput
from tests.web import story


def home_page(*feeds):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="{feed}">' for feed in feeds)
    return f"<!doctype html><html><head>{links}</head><body>Welcome</body></html>"


def outlets(cli):
    return [(feed["url"], feed["outlet"], feed["group"]) for feed in cli.feeds()]


@pytest.mark.parametrize("command", [["feeds", "add"], ["run", "--once"]], ids=" ".join)
def test_a_home_page_gives_its_working_feeds_as_one_outlet(cli, site, command):
    site.publish(story(1))
    site.publish(story(2), feed="/sport.xml", title="Sport")
    site.routes["/"] = home_page("/feed.xml", "/sport.xml", "/gone.xml")
    for _ in range(2):
        cli(*command, site.base)
        assert outlets(cli) == [(site.feed, "Courier", None), (f"{site.base}/sport.xml", "Courier", None)]


def test_a_home_page_that_names_no_feed_is_refused_unless_one_is_in_a_usual_place(cli, site):
    site.routes["/"] = home_page()
    assert "names no feed" in cli("feeds", "add", site.base, code=1).stderr
    assert cli.feeds() == []
    site.publish(story(1))
    cli("feeds", "add", site.base)
    assert outlets(cli) == [(site.feed, "Courier", None)]


def test_an_error_page_in_a_known_feeds_place_does_not_replace_it(cli, site):
    site.publish(story(1))
    cli.once(site.feed)
    site.publish(story(2), feed="/other.xml")
    site.routes["/feed.xml"] = home_page("/other.xml")
    cli.once(site.feed, code=1)
    assert [(feed["url"], feed["error"]) for feed in cli.feeds()] == [(site.feed, "this is a web page, not a feed")]


@pytest.mark.parametrize("broken", ["/gone.xml", "/index.xml"])
def test_a_sitemap_index_is_read_through_and_names_a_part_that_is_not(cli, site, broken):
    site.publish(story(1), story(2))
    for number in (1, 2):
        site.routes[f"/{number}.xml"] = f"<urlset><url><loc>{site.base}{story(number).path}</loc></url></urlset>"
    children = "".join(f"<sitemap><loc>{site.base}{path}</loc></sitemap>" for path in ("/1.xml", broken, "/2.xml"))
    site.routes["/index.xml"] = f"<sitemapindex>{children}</sitemapindex>"
    cli.once(f"{site.base}/index.xml")
    assert cli.titles() == [story(1).title, story(2).title]
    assert broken in cli.feeds()[0]["error"]


def test_naming_an_outlet_moves_its_articles_and_keeps_its_group(cli, site):
    sport = f"{site.base}/sport.xml"
    site.publish(story(1))
    site.publish(story(2), feed="/sport.xml", title="Sport")
    cli.once(site.feed, sport)
    cli("feeds", "add", site.feed, "--group", "Local")
    cli("feeds", "add", site.feed, sport, "--outlet", "The Courier")
    cli.once(site.feed)
    rows = cli.json("report", "--group", "local")
    assert [(row["outlet"], row["group"], row["articles"]) for row in rows] == [("The Courier", "Local", 2)]


def test_two_sites_with_one_title_are_two_outlets(cli, sites):
    for number, site in enumerate((sites(), sites("127.0.0.2"))):
        site.publish(story(number), title="News")
        cli.once(site.feed)
    assert [feed["outlet"] for feed in cli.feeds()] == ["News", "News (127.0.0.2)"]


def test_removing_a_feed_keeps_its_articles(cli, site):
    site.publish(story(1))
    cli.once(site.feed)
    assert "no feed's address or outlet" in cli("feeds", "remove", "Nobody", "courier", code=1).stderr
    assert (cli.feeds(), cli.titles()) == ([], [story(1).title])


@pytest.mark.parametrize("form", ["opml", "csv"])
def test_an_exported_list_imports_as_it_was(cli, site, tmp_path, form):
    given, exported, other = tmp_path / "given.csv", tmp_path / "exported", ("--home", tmp_path / "other")
    given.write_text(
        f"URL;Outlet;Group\n{site.base}/a?x=1&y=2;Tom & <Jerry>;Café\n{site.base}/b;=Sum;\n{site.feed};;\n"
    )
    assert "3 feeds added" in cli("feeds", "import", given).stderr
    assert "0 feeds added" in cli("feeds", "import", given).stderr
    exported.write_text(cli("feeds", "export", "--format", form).stdout)
    cli(*other, "feeds", "import", exported)
    assert sorted(map(json.dumps, cli.json(*other, "feeds", "list"))) == sorted(map(json.dumps, cli.feeds()))
    assert outlets(cli)[0] == (f"{site.base}/a?x=1&y=2", "Tom & <Jerry>", "Café")


def test_a_list_with_a_bad_row_adds_nothing_and_starts_no_run(cli, site, tmp_path):
    (path := tmp_path / "list.txt").write_text(f"{site.feed}\nnot an address\n")
    assert "row 2" in cli("feeds", "import", path, code=1).stderr
    with pytest.raises(BadInput, match="no feed to read"):
        cli.once(path)
    assert cli.feeds() == []

"""Headline, address, date, section, authors and opinion, as a page declares them."""

import json
from datetime import UTC, datetime

import pytest

from monitor.pages.extract import extract
from monitor.text.opinion import is_opinion

URL = "https://example.org/2025/06/01/pool"
TEXT = "<p>The council approved the swimming pool on 3 June 2025, by a margin of three votes.</p>"


def read(head="", top="", url=URL, hint=""):
    return extract(f"<html><head>{head}</head><body>{top}{TEXT}</body></html>".encode(), url, title=hint)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def linked(document):
    return f'<script type="application/ld+json">{json.dumps(document)}</script>'


@pytest.mark.parametrize(
    ("head", "top", "title"),
    [
        ("<title>Pool approved | Courier</title>", "", "Pool approved"),
        ("<title>Pool approved - The Example Courier</title>", "", "Pool approved"),
        ("<title>Pool approved – cafe owners object</title>", "", "Pool approved – cafe owners object"),
        (meta("og:site_name", "Courier") + "<title>Courier | Pool approved</title>", "", "Pool approved"),
        (
            "<title>Pool approved | Courier</title>",
            "<h1><a href=/>Courier</a></h1><h2>Pool approved</h2>",
            "Pool approved",
        ),
        ("<title>Pool news</title>", "<h1>Council backs<br>a new pool</h1>", "Council backs a new pool"),
        ("", "<h1><em>Q&amp;A:</em> will it take &lt; 3 years?</h1>", "Q&A: will it take < 3 years?"),
        (meta("og:title", "&lt;b&gt;Pool&lt;/b&gt; is &amp;#39;on track&amp;#39;"), "", "Pool is 'on track'"),
        ("", "<h1>Gift &amp;copy row: R&amp;D&amp;notes</h1>", "Gift &copy row: R&D&notes"),
        ("", "", ""),
    ],
)
def test_headline(head, top, title):
    assert read(head, top).title == title


def test_the_feed_s_headline_picks_among_headings():
    assert (
        read(top="<h1>The Example Courier online</h1><h1>Pool approved</h1>", hint="Pool approved").title
        == "Pool approved"
    )


@pytest.mark.parametrize(
    ("head", "url", "canonical"),
    [
        ('<link rel="Canonical" href="/news/pool">', URL, "https://example.org/news/pool"),
        ('<base href="https://example.com/a/"><link rel=canonical href=pool>', URL, "https://example.com/a/pool"),
        (meta("og:url", "https://example.org/b"), None, "https://example.org/b"),
        ('<link rel=canonical href="/news/pool">', None, None),
        ('<link rel=canonical href="http://[">', URL, None),
        ('<link rel=canonical href="">', URL, None),
    ],
)
def test_canonical_address(head, url, canonical):
    assert read(head, url=url).canonical == canonical


@pytest.mark.parametrize(
    "head",
    [
        meta("article:published_time", "2025-06-10T09:00:00+02:00"),
        meta("article:published_time", "soon")
        + linked({"@type": "NewsArticle", "datePublished": "2025-06-10T07:00:00Z"}),
        meta("article:published_time", "2025-06-10") + meta("parsely-pub-date", "2025-06-10T07:00:00Z"),
        '</head><time itemprop="datePublished" datetime="2025-06-10T07:00:00Z"></time>',
    ],
)
def test_the_declared_time_of_publication_is_read(head):
    assert read(head).published == datetime(2025, 6, 10, 7, tzinfo=UTC)


def test_no_date_is_guessed_from_the_address_the_text_or_an_edit():
    assert read(meta("article:modified_time", "2025-06-10T07:00:00Z")).published is None


def test_section_and_authors_from_linked_data():
    article = {"@type": ["NewsArticle"], "articleSection": ["Local"], "author": [{"@id": "#p"}, "Odile Tindrel", 7]}
    page = read(linked({"@graph": [article, {"@id": "#p", "name": "Priya Ostrand"}]}))
    assert (page.section, page.authors, page.opinion) == ("Local", ("Priya Ostrand", "Odile Tindrel"), False)


def test_section_and_authors_from_meta_tags_beside_broken_linked_data():
    head = (
        meta("article:section", "World") + meta("article:author", "https://example.org/p") + meta("byl", "By A. Falk")
    )
    page = read(head + '<script type="application/ld+json">{"@type": </script>')
    assert (page.section, page.authors) == ("World", ("A. Falk",))


@pytest.mark.parametrize(
    "head",
    [
        meta("article:section", "Opinion"),
        linked({"@type": "OpinionNewsArticle"}),
        meta("og:title", "Opinion | Build the pool"),
        '<link rel=canonical href="/columnists/pool">',
    ],
)
def test_a_page_calls_itself_opinion(head):
    assert read(head).opinion


@pytest.mark.parametrize(
    ("url", "section", "expected"),
    [
        ("https://example.org/2025/opinion/pool", None, True),
        ("https://example.org/op-ed/pool", None, True),
        ("https://opinion.example.org/pool", None, True),
        (None, "Comment & Analysis", True),
        (None, "Sport / Columnists", True),
        ("https://example.org/news/opinion-poll-shows-lead", None, False),
        ("https://example.org/news/pool?from=/opinion/home", None, False),
        ("https://example.org/columbia/pool", "Opinion polls", False),
        (None, None, False),
    ],
)
def test_an_address_or_section_calls_it_opinion(url, section, expected):
    assert is_opinion(url, section) is expected

"""News sitemaps and sitemap indexes."""

import re

from lxml import etree

from monitor.feeds.parsed import ParsedFeed
from monitor.text.dates import parse_date
from monitor.text.plain import plain_line, web_address
from storage.errors import BadInput
from storage.records import Entry


def read_sitemap(xml: str, url: str) -> ParsedFeed:
    root = etree.fromstring(xml.encode(), etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True))
    if root is None:
        raise BadInput("the sitemap's XML is too damaged to read")
    for element in root.iter("*"):
        # Real sitemaps misspell their namespaces, or never declare them.
        element.tag = re.sub(r".*[^a-z_]", "", str(element.tag).lower()) or "other"
    children = [_entry(sitemap, url) for sitemap in root.iterfind("sitemap")]
    children.sort(key=lambda child: -child.updated.timestamp() if child.updated else 0)
    return ParsedFeed(
        title=plain_line(_text(root, "url/news/publication/name")),
        entries=tuple(_entry(page, url) for page in root.iterfind("url")),
        sitemaps=tuple(dict.fromkeys(child.link for child in children if child.link)),
    )


def _entry(page: etree._Element, url: str) -> Entry:
    genres = _text(page, "news/genres").lower()
    opinion = "opinion" in genres or "oped" in genres
    return Entry(
        link=web_address(_text(page, "loc"), url),
        title=plain_line(_text(page, "news/title")),
        published=parse_date(_text(page, "news/publication_date")),
        updated=parse_date(_text(page, "lastmod")),
        section="Opinion" if opinion else None,
        opinion=opinion,
    )


def _text(parent: etree._Element, path: str) -> str:
    element = parent.find(path)
    return "" if element is None else etree.tostring(element, method="text", encoding="unicode", with_tail=False)

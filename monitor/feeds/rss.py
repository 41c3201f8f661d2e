"""RSS 0.9 to 2.0 and Atom, through feedparser."""

import io
import re
from typing import Any

import feedparser

from monitor.feeds.parsed import ParsedFeed, distinct_names, text_as_html
from monitor.text.dates import parse_date
from monitor.text.opinion import is_opinion
from monitor.text.plain import plain_line, web_address, without_controls
from storage.errors import BadInput
from storage.records import Entry

# feedparser takes a bare id for a relative link, and would turn "1234" into an address that doesn't exist.
_BARE_ID = re.compile(r"<(guid|id)>(?!\s*(?:<!\[CDATA\[\s*)?(?:https?:|/))", re.IGNORECASE)
_HAS_TAGS = re.compile(r"</(?:p|div|a)>|<br\s*/?>", re.IGNORECASE)


def read_rss_or_atom(xml: str, url: str) -> ParsedFeed:
    document = _BARE_ID.sub(r'<\1 isPermaLink="false">', xml)
    try:
        parsed = feedparser.parse(
            io.BytesIO(document.encode()),
            response_headers={"content-location": url, "content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,  # the content is only ever reduced to text
            resolve_relative_uris=False,  # links inside the content; an entry's own link is still resolved
        )
    except Exception as error:  # its handlers assume that tags nest as they should
        raise BadInput(f"the feed's XML is too damaged to read ({type(error).__name__})") from error
    if not (parsed.get("version") or parsed.entries):
        raise BadInput("this is XML, but not RSS or Atom")
    # Plain dicts, because feedparser's own answers for a missing key with another key's value.
    is_atom = parsed.get("version", "").startswith("atom")
    entries = (_entry(dict(entry.items()), url, is_atom) for entry in parsed.entries)
    return ParsedFeed(plain_line(_text(parsed.feed, "title")), tuple(entries))


def _entry(entry: dict[str, Any], url: str, is_atom: bool) -> Entry:
    # The dates are read from their text: feedparser's own readings are sometimes silently wrong.
    updated = parse_date(_text(entry, "updated"))
    published = parse_date(_text(entry, "published")) or parse_date(_text(entry, "created"))
    sections = distinct_names(tag.get("label") or tag.get("term") or "" for tag in entry.get("tags", ()))
    return Entry(
        link=_link(entry, url),
        guid=without_controls(_text(entry, "id")) or None,
        title=plain_line(_text(entry, "title")),
        published=published or (None if is_atom else updated),  # feedparser files the `dc:date` of RSS as an update
        updated=updated,
        content=_content(entry),
        section=sections[0] if sections else None,
        authors=distinct_names(_text(author, "name") for author in entry.get("authors", ())),
        opinion=any(is_opinion(None, section) for section in sections),
    )


def _link(entry: dict[str, Any], url: str) -> str:
    alternates = [link for link in entry.get("links", ()) if link.get("rel") == "alternate"]
    alternates.sort(key=lambda link: "html" not in link.get("type", ""))
    addresses = (web_address(_text(link, "href"), url) for link in alternates)
    return next(filter(None, addresses), "") or web_address(_text(entry, "id"))


def _content(entry: dict[str, Any]) -> str | None:
    versions = [*entry.get("content", ()), entry.get("summary_detail") or {"value": _text(entry, "summary")}]
    fullest = max(versions, key=lambda version: len(_text(version, "value")))
    text = without_controls(_text(fullest, "value"))
    is_plain = fullest.get("type") == "text/plain" and not _HAS_TAGS.search(text)
    return (text_as_html(text) if is_plain else text) or None


def _text(element: dict[str, Any], key: str) -> str:
    """An unknown element with attributes can leave a dict under a key that is otherwise text."""
    value = element.get(key)
    return value if isinstance(value, str) else ""

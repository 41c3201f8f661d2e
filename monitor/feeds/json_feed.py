"""JSON Feed 1 and 1.1. A field of the wrong type counts as missing."""

import json

from monitor.feeds.parsed import ParsedFeed, check_entry_count, distinct_names, text_as_html
from monitor.text.dates import parse_date
from monitor.text.opinion import is_opinion
from monitor.text.plain import plain_line, web_address, without_controls
from storage.errors import BadInput
from storage.records import Entry


def read_json_feed(text: str, url: str) -> ParsedFeed:
    try:
        feed, _ = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the feed is not valid JSON ({error})") from None
    items = _list(feed, "items")
    if "jsonfeed.org" not in _text(feed, "version") and not any(_text(item, "url") for item in items):
        raise BadInput("this is JSON, but not a JSON Feed")
    check_entry_count(len(items))
    feed_authors = _authors(feed)
    entries = (_entry(item, url, feed_authors) for item in items if isinstance(item, dict))
    return ParsedFeed(plain_line(_text(feed, "title")), tuple(entries))


def _entry(item: object, url: str, feed_authors: tuple[str, ...]) -> Entry:
    guid = _text(item, "id")
    tags = distinct_names(tag for tag in _list(item, "tags") if isinstance(tag, str))
    return Entry(
        link=web_address(_text(item, "url"), url) or web_address(guid) or web_address(_text(item, "external_url")),
        guid=guid or None,
        title=plain_line(_text(item, "title")),
        published=parse_date(_text(item, "date_published")),
        updated=parse_date(_text(item, "date_modified")),
        content=_text(item, "content_html")
        or text_as_html(_text(item, "content_text") or _text(item, "summary"))
        or None,
        section=tags[0] if tags else None,
        authors=_authors(item) or feed_authors,
        opinion=any(is_opinion(None, tag) for tag in tags),
    )


def _authors(owner: object) -> tuple[str, ...]:
    authors = _list(owner, "authors") or [_field(owner, "author")]
    return distinct_names(author if isinstance(author, str) else _text(author, "name") for author in authors)


def _field(owner: object, key: str) -> object:
    return owner.get(key) if isinstance(owner, dict) else None


def _text(owner: object, key: str) -> str:
    value = _field(owner, key)
    return without_controls(str(value)) if type(value) in (str, int) else ""


def _list(owner: object, key: str) -> list[object]:
    value = _field(owner, key)
    return value if isinstance(value, list) else []

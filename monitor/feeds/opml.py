"""OPML, read with patterns: real lists hold bare ampersands, quotation marks and HTML that stop XML parsers."""

import html
import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import quoteattr

from monitor.files.csv_rows import Row
from monitor.text.plain import plain_line, without_controls
from storage.records import Subscription

_TAG = re.compile(r"<!--.*?-->|</outline\s*>|<outline\b(?P<inside>.*?)(?=</?outline\b|</body|<!--|\Z)", re.I | re.S)
# A quotation mark ends a value only if another attribute or the end of the tag follows it.
_ATTRIBUTE = re.compile(
    r"""(?<![\w:])(?P<name>[\w:]++)\s*=\s*"""
    r"""(?:(?P<quote>["'])(?P<quoted>.*?)(?P=quote)(?=\s*[\w:]+\s*=|\s*/?>|\s*\Z)|(?P<bare>[^\s"'>]+))""",
    re.DOTALL,
)


def is_opml(text: str) -> bool:
    return bool(re.search(r"<(?:opml|outline)\b", text, re.IGNORECASE))


def read_outlines(text: str, name: str) -> Iterator[Row]:
    """A row for each feed. Its group is the innermost folder around it."""
    folders: list[str] = []
    line, counted_to = 1, 0
    for tag in _TAG.finditer(text):
        if tag["inside"] is None:
            if folders and tag[0].startswith("</"):
                folders.pop()
            continue
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        values = _attributes(tag["inside"])
        title = values.get("text") or values.get("title", "")
        folder = folders[-1] if folders else ""
        is_feed = values.get("type", "").lower() in ("rss", "atom")
        has_children = not re.search(r"/\s*>[^>]*\Z", tag["inside"])
        url = values.get("xmlurl") or (values.get("url", "") if is_feed else "")
        if url or (is_feed and not has_children):
            # Readers, and `write_opml`, show the address where a feed has no name.
            outlet = "" if title == url else title
            yield Row(f"{name}, line {line}", {"feed_url": url, "outlet": outlet, "group": folder})
        if not re.search(r"/\s*>[^>]*\Z", tag["inside"]):
            folders.append(folder if url else plain_line(title) or folder)


def write_opml(feeds: Sequence[Subscription]) -> str:
    """OPML 2.0 with a folder for each group."""
    groups: dict[str | None, list[Subscription]] = {}
    for feed in feeds:
        groups.setdefault(feed.group, []).append(feed)
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<opml version="2.0">']
    lines += ["  <head><title>spinmeter feeds</title></head>", "  <body>"]
    for group, members in groups.items():
        outlines = [
            f'<outline type="rss" text={_quoted(feed.outlet or feed.url)} xmlUrl={_quoted(feed.url)}/>'
            for feed in members
        ]
        if group:
            outlines = [f"<outline text={_quoted(group)}>", *(f"  {line}" for line in outlines), "</outline>"]
        lines += [f"    {line}" for line in outlines]
    return "\n".join([*lines, "  </body>", "</opml>", ""])


def _attributes(inside: str) -> dict[str, str]:
    return {
        found["name"].lower(): _unescape(found["quoted"] or found["bare"] or "")
        for found in _ATTRIBUTE.finditer(inside)
    }


def _unescape(value: str) -> str:
    # Only whole entities: in an address, "&copy=1" is a parameter.
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), value).strip()


def _quoted(value: str) -> str:
    return quoteattr(without_controls(value), {'"': "&quot;", "'": "&apos;"})

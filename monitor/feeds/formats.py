"""Tells a feed's format from its content and hands it to the right reader."""

import gzip
import io
import re
import zlib
from itertools import islice

from monitor.feeds.json_feed import read_json_feed
from monitor.feeds.parsed import MAX_ENTRIES, ParsedFeed, check_entry_count
from monitor.feeds.repair import MAX_BYTES, mend_xml
from monitor.feeds.rss import read_rss_or_atom
from monitor.feeds.sitemaps import read_sitemap
from monitor.files.lines import GZIP_MARK
from monitor.text.charsets import to_text
from storage.errors import BadInput

__all__ = ["MAX_ENTRIES", "ParsedFeed", "parse_feed"]

_ENTRY_TAGS = {"rss": "item", "rdf": "item", "feed": "entry", "urlset": "url", "sitemapindex": "sitemap"}
_ROOT_OR_COMMENT = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?P<tag>(?P<prefix>\w+:)?(?P<kind>{'|'.join(_ENTRY_TAGS)}))(?=[\s/>])", re.I | re.DOTALL
)
# JSON at once, or after a server's warnings.
_JSON_START = re.compile(r'[\s\ufeff\0]*(?=[{\[])|(?:(?!<(?:html|rss|feed|\?xml)).){0,4096}?(?=\{\s*"version")', re.S)


def parse_feed(data: bytes, url: str, charset: str | None = None) -> ParsedFeed:
    """Reads RSS, Atom, JSON Feed or a sitemap fetched from `url`. `charset` is the one that the server named."""
    text = to_text(_gunzip(data) if data.startswith(GZIP_MARK) else data, charset)
    if start := _JSON_START.match(text):
        return read_json_feed(text[start.end() :], url)

    root = _find_root(text)
    kind = root["kind"].lower()
    end = text.rfind(closing := f"</{root['tag']}>")
    element = mend_xml(text[root.start() : end + len(closing) if end > 0 else None], prolog=text[: root.start()])
    entry_tags = re.finditer(rf"<(?:{root['prefix'] or ''})?{_ENTRY_TAGS[kind]}[\s/>]", element, re.IGNORECASE)
    check_entry_count(sum(1 for _ in islice(entry_tags, MAX_ENTRIES + 1)))

    read = read_sitemap if kind in ("urlset", "sitemapindex") else read_rss_or_atom
    feed = read(element, url)
    is_closed = end > 0 or re.match(r"<[^>]*/>", element)
    if not (is_closed or feed.sitemaps or any(entry.link for entry in feed.entries)):
        raise BadInput("the feed is cut off before its first entry ends")
    return feed


def _gunzip(data: bytes) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise BadInput("the compressed feed is damaged or cut off") from None
    if len(data) > MAX_BYTES:
        raise BadInput(f"the compressed feed expands to more than {MAX_BYTES // 10**6} MB")
    return data


def _find_root(text: str) -> re.Match[str]:
    """The feed's first tag, past any warnings and blank lines that the server printed before it."""
    root = next((match for match in _ROOT_OR_COMMENT.finditer(text) if match["tag"]), None)
    before = text[: root.start() if root else 4096].lower()
    if re.search(r"<(?:!doctype html|html|body)\b", before) and not (root and "</html>" in before):
        raise BadInput("this is a web page, not a feed")
    if root:
        return root
    if "<opml" in before:
        raise BadInput("this is an OPML list of feeds, not a feed; save it and use `spinmeter feeds import`")
    raise BadInput("this is not RSS, Atom, JSON Feed or a sitemap" if text.strip() else "the feed is empty (no data)")

"""Finds the feeds that a home page announces or links."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag
from bs4.filter import SoupStrainer

from monitor.text.plain import web_address, without_feed_scheme

_FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/feed+json", "application/rdf+xml")
_VAGUE_TYPES = ("application/json", "application/xml", "text/xml")
_FEED_ADDRESS = re.compile(
    r"\.(?:rss|atom|rdf)(?:$|\?)|/(?:feed|rss2?|atom)/?(?:$|\?)|(?:rss|atom|feed|/index)[^?]*\.xml(?:$|\?)"
    r"|/feed\.json$|[?&](?:feed|format|output|outputtype)=(?:rss|atom)|news[-_]?sitemap|sitemap[-_]?news"
    r"|//feeds\.feedburner\.com/.",
    re.IGNORECASE,
)
_FEED_LABEL = re.compile(r"\b(?:rss|atom|json ?feed)\b", re.IGNORECASE)
# "Comment" alone is a newspaper's opinion section, and so is "Comment is free".
_COMMENTS = re.compile(r"(?<![a-z-])comments(?![a-z])|\bcomment[-_ ](?:feed|rss)", re.IGNORECASE)
_FORMAT_WORDS = re.compile(r"\b(?:rss ?[\d.]*|atom ?[\d.]*|rdf|json|xml|feeds?|index|format|alt|https?|www)\b", re.I)


@dataclass(frozen=True, slots=True)
class _Candidate:
    address: str
    label: str
    media_type: str


def find_feeds(html: bytes, url: str) -> list[str]:
    """Absolute addresses, best first. Links in the page count only if its head announces no feed."""
    page = BeautifulSoup(html, "lxml", parse_only=SoupStrainer(["base", "link", "a"]))
    base = next((web_address(_attribute(tag, "href"), url) for tag in page.find_all("base")), "") or url
    announced = [_candidate(tag, base) for tag in page.find_all("link") if _announces_feed(tag)]
    linked = [_candidate(tag, base) for tag in page.find_all("a") if _links_feed(tag)]
    linked = [feed for feed in linked if _is_own(feed, url)]
    linked.sort(key=lambda feed: not _FEED_ADDRESS.search(feed.address))  # a bare "RSS" may lead to a page of feeds
    return _one_for_each_feed(announced, url) or _one_for_each_feed(linked, url)


def _announces_feed(link: Tag) -> bool:
    relations, media_type = _attribute(link, "rel").lower().split(), _media_type(link)
    if "feed" in relations:
        return True
    named_as_feed = _FEED_ADDRESS.search(_attribute(link, "href")) or _FEED_LABEL.search(_attribute(link, "title"))
    is_feed = media_type in _FEED_TYPES or (media_type in _VAGUE_TYPES and bool(named_as_feed))
    return is_feed and ("alternate" in relations or not relations)


def _links_feed(anchor: Tag) -> bool:
    is_labelled = re.fullmatch(r"(?:rss|atom)(?: feed)?", anchor.get_text(" ", strip=True), re.IGNORECASE)
    return bool(_media_type(anchor) in _FEED_TYPES or is_labelled or _FEED_ADDRESS.search(_attribute(anchor, "href")))


def _is_own(feed: _Candidate, url: str) -> bool:
    """Not a blogroll or a sharing button: on the same site, on a host for feeds, or labelled as a feed."""
    host = _host(feed.address)
    is_same_site = f".{host}".endswith(f".{_host(url)}")
    return is_same_site or host.startswith(("feed", "rss")) or bool(_FEED_LABEL.search(feed.label))


def _candidate(tag: Tag, base: str) -> _Candidate:
    address = web_address(without_feed_scheme(_attribute(tag, "href").partition("#")[0]), base)
    return _Candidate(address, _attribute(tag, "title") or tag.get_text(" ", strip=True), _media_type(tag))


def _one_for_each_feed(candidates: list[_Candidate], url: str) -> list[str]:
    kept: dict[tuple[str, ...], str] = {}
    formats: dict[tuple[str, ...], str] = {}
    for feed in candidates:
        if feed.address in ("", url) or _COMMENTS.search(f"{feed.address} {feed.label}"):
            continue
        # The same title in another format is the same feed, whatever its address.
        if feed.label and formats.setdefault(_subject(feed.label), feed.media_type) != feed.media_type:
            continue
        kept.setdefault(_subject(feed.address), feed.address)
    return list(kept.values())


def _subject(text: str) -> tuple[str, ...]:
    """The words of an address or title, without those that only name a format."""
    return tuple(re.findall(r"\w+", _FORMAT_WORDS.sub("", text.lower().replace("_", " "))))


def _host(address: str) -> str:
    return (urlsplit(address).hostname or "").removeprefix("www.")


def _media_type(tag: Tag) -> str:
    return _attribute(tag, "type").partition(";")[0].strip().lower()


def _attribute(tag: Tag, name: str) -> str:
    return " ".join(tag.get_attribute_list(name)).strip()

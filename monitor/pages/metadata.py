"""What a page says about itself, in its meta tags, its JSON-LD and its headline."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from lxml.html import HtmlElement

from monitor.pages.paragraphs import tidy, words
from monitor.text.dates import parse_date
from monitor.text.opinion import is_opinion
from monitor.text.plain import plain_line

_ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Review")
_PUBLISHED = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished"),
    *("article:published", "article.published", "parsely-pub-date", "sailthru.date", "dcterms.issued"),
    *("dc.date.issued", "pubdate", "publishdate", "publish-date", "publish_date", "publication_date"),
)
_SECTION = ("article:section", "og:article:section", "articlesection", "parsely-section", "section")
_AUTHOR = ("author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "byl")
_KIND = ("article:type", "article.type", "article:content_type", "article-type", "article_type", "content_type")
_TITLE_SEPARATOR = re.compile(r"( (?:[|\-–—·•»]|::) )")
_OPINION_PREFIX = re.compile(r"(opinion|op-ed|editorial|commentary|comment|column|letters?) ?[:|]", re.I)
_MOST_HEADINGS = 50


class Metadata:
    """Read it before the tree is pruned."""

    def __init__(self, tree: HtmlElement) -> None:
        self._tree = tree
        self._meta: dict[str, list[str]] = defaultdict(list)
        for tag in tree.iter("meta"):
            if content := plain_line(tag.get("content", "")):
                for name in {tag.get("property"), tag.get("name"), tag.get("itemprop")}:
                    self._meta[(name or "").lower()].append(content)
        things = list(_linked_things(tree))
        self._by_id = {str(thing["@id"]): thing for thing in things if "@id" in thing}
        self._article = next((thing for thing in things if _ARTICLE_TYPE.search(str(thing.get("@type")))), {})

    def headline(self, hint: str) -> tuple[str, HtmlElement | None]:
        """The headline and its element. An h1 may be the site's name, so it has to agree with a declared title."""
        titles, headings = self._titles, self._headings
        known = [set(words(title)) for title in (hint, *titles) if title]
        for text, element in headings:
            own = set(words(text))
            needed = 0.5 if element.tag == "h1" else 0.8
            if any(len(own & other) > needed * max(len(own), len(other)) for other in known):
                return text, element
        for text, element in headings:
            if element.tag == "h1" and (not titles or (len(text.split()) > 3 and not _links_home(element))):
                return text, element
        return (titles[0] if titles else ""), None

    def canonical(self, url: str | None) -> str | None:
        links = (link for link in self._tree.iter("link") if "canonical" in link.get("rel", "").lower().split())
        for declared in (*(link.get("href", "") for link in links), *self._tags("og:url")):
            base = self._tree.find(".//base[@href]")
            try:
                address = urljoin(urljoin(url or "", "" if base is None else base.get("href")), tidy(declared))
            except ValueError:
                continue
            if declared.strip() and address.lower().startswith(("http://", "https://")):
                return address
        return None

    def published(self) -> datetime | None:
        marked = self._tree.xpath("//time[@itemprop='datePublished' or @pubdate]/@datetime")[:1]
        texts = [*self._tags(_PUBLISHED[0]), *self._linked("datePublished"), *self._tags(*_PUBLISHED[1:]), *marked]
        # A time that names its zone beats one that leaves it to be assumed.
        texts.sort(key=lambda text: not re.search(r":\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d:?\d\d|[A-Z]{3})$", text))
        return next(filter(None, map(parse_date, texts)), None)

    def section(self) -> str | None:
        return next(iter(self._sections()), None)

    def authors(self) -> tuple[str, ...]:
        for names in (self._linked("author"), *map(self._tags, _AUTHOR)):
            people = [re.sub(r"(?i)^by:? ", "", name) for name in names if "://" not in name and len(name) < 200]
            if people:
                return tuple(dict.fromkeys(people))
        return ()

    def says_opinion(self, headline: str) -> bool:
        return (
            "OpinionNewsArticle" in self._linked("@type")
            or "true" in self._tags("article:opinion")
            or any(
                is_opinion(None, label) for label in (*self._sections(), *self._tags(*_KIND), *self._linked("genre"))
            )
            or any(_OPINION_PREFIX.match(title) for title in (headline, *self._tags("og:title")))
        )

    def is_locked(self) -> bool:
        """Whether it tells search engines that readers must pay."""
        free = str(self._article.get("isAccessibleForFree")).lower()
        return free == "false" or "locked" in self._tags("article:content_tier")

    def word_count(self) -> int | None:
        count = str(self._article.get("wordCount"))
        return int(count) if re.fullmatch(r"[1-9][0-9]{0,6}", count) else None

    def article_body(self) -> str:
        """The story as given to search engines, which is all there is of it on a page that scripts draw."""
        body = self._article.get("articleBody")
        return body if isinstance(body, str) else ""

    @cached_property
    def _titles(self) -> list[str]:
        declared = [*self._tags("og:title", "twitter:title"), *self._linked("headline")]
        declared.append(plain_line(self._tree.findtext(".//title") or ""))
        return [self._without_site(title) for title in declared if title]

    @cached_property
    def _headings(self) -> list[tuple[str, HtmlElement]]:
        sites = self._tags("og:site_name")
        return [
            (text, element)
            for tag in ("h1", "h2")
            for element in self._tree.findall(f".//{tag}")[:_MOST_HEADINGS]
            if (text := _heading_text(element)) and text not in sites
        ]

    def _sections(self) -> list[str]:
        return [*self._tags(*_SECTION), *self._linked("articleSection")]

    def _tags(self, *names: str) -> list[str]:
        return [content for name in names for content in self._meta.get(name, ())]

    def _linked(self, key: str) -> list[str]:
        """JSON-LD allows a text, a named thing, a reference to one, or a list of any of these."""
        texts = []
        for value in _listed(self._article.get(key)):
            if isinstance(value, dict):
                value = value.get("name") or self._by_id.get(str(value.get("@id")), {}).get("name")
            if isinstance(value, str) and (text := plain_line(value)):
                texts.append(text)
        return texts

    def _without_site(self, title: str) -> str:
        """A site's name is a declared one, or a short end of the title that is set off by a separator."""
        parts = _TITLE_SEPARATOR.split(title)
        sites = {name.lower() for name in (*self._tags("og:site_name"), *self._linked("publisher"))}
        if len(parts) > 1 and parts[0].lower() in sites:
            return "".join(parts[2:])
        while len(parts) > 1:
            last = parts[-1].split()
            named = len(last) <= 5 and all(word in ("of", "the", "and") or not word.islower() for word in last)
            if not (parts[-1].lower() in sites or named or (parts[-2] == " | " and len(last) <= 5)):
                break
            del parts[-2:]
        return "".join(parts)


def _heading_text(heading: HtmlElement) -> str:
    parts = heading.xpath(".//text()[not(ancestor::style or ancestor::script or ancestor::svg)] | .//br")
    return plain_line("".join(part if isinstance(part, str) else " " for part in parts))


def _links_home(heading: HtmlElement) -> bool:
    return any(re.fullmatch(r"(?:https?://[^/]+)?/?", href) for href in heading.xpath(".//a/@href | ../@href"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _linked_things(tree: HtmlElement) -> Iterator[dict[str, Any]]:
    for script in tree.iterfind(".//script[@type='application/ld+json']"):
        try:
            document = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        for top in _listed(document):
            if isinstance(top, dict):
                things = (top, *_listed(top.get("@graph")), top.get("mainEntity"))
                yield from (thing for thing in things if isinstance(thing, dict))

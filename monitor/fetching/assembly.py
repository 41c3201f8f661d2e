"""Makes an article out of what the feed and the page say. No I/O."""

import re
from datetime import datetime

from monitor.pages.extract import Page
from monitor.pages.paragraphs import words
from monitor.text.opinion import is_opinion
from storage import addresses
from storage.fetching.entries import Waiting
from storage.records import CLOCK_SKEW, Article, DateSource

_SITE_NAME = re.compile(r" [-|–—·•»] .{1,50}")
_ELLIPSIS = re.compile(r"\s*\[?(?:\.\.\.|…)\]?$")


def assemble(waiting: Waiting, page: Page | None, address: str, body: str, now: datetime) -> Article:
    entry = waiting.entry
    url = addresses.clean(address)
    section = entry.section or (page.section if page else None)
    published, source = _date(waiting, page, now)
    return Article(
        id=waiting.link_key,
        url=url,
        outlet=waiting.outlet,
        title=_title(entry.title, page.title if page else ""),
        body=body,
        revised=now,
        published=published,
        published_source=source,
        feed=addresses.without_login(waiting.feed_url),
        section=section,
        authors=entry.authors or (page.authors if page else ()),
        opinion=entry.opinion or bool(page and page.opinion) or is_opinion(url, section),
        backlog=waiting.backlog,
    )


def _title(listed: str, shown: str) -> str:
    """The feed's headline, unless that is the page's cut short or with the site's name after it."""
    is_cut = bool(_ELLIPSIS.search(listed)) and _plain(shown).startswith(_plain(_ELLIPSIS.sub("", listed)))
    is_suffixed = _plain(listed[: len(shown)]) == _plain(shown) and _SITE_NAME.fullmatch(listed, len(shown))
    return shown if shown and (not listed or is_cut or is_suffixed) else listed


def _plain(title: str) -> str:
    """Feeds and pages differ in their quotation marks."""
    return " ".join(words(title))


def _date(waiting: Waiting, page: Page | None, now: datetime) -> tuple[datetime, DateSource]:
    """The first date that isn't in the future. A feed's time of update is a last resort: it moves with every edit."""
    claims: list[tuple[datetime | None, DateSource]] = [
        (waiting.entry.published, "feed"),
        (page.published if page else None, "page"),
        (waiting.entry.updated, "feed_update"),
    ]
    for date, source in claims:
        if date and date <= now + CLOCK_SKEW:
            return min(date, now), source
    return waiting.first_seen, "first_seen"

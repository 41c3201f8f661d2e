"""A page's bytes in, its story out. Pure: the same page always gives the same text."""

import re
from dataclasses import dataclass
from datetime import datetime

from lxml.html import HtmlElement

from monitor.pages.clutter import remove_clutter
from monitor.pages.metadata import Metadata
from monitor.pages.paragraphs import Paragraph, split_paragraphs
from monitor.pages.parsing import parse_html
from monitor.pages.promotions import without_promotions
from monitor.pages.story import find_story
from monitor.pages.wall_wording import PAYWALL
from monitor.pages.walls import is_cut_short, is_notice, is_preview, is_stub, wall_reason
from monitor.text.charsets import to_text
from monitor.text.opinion import is_opinion
from storage.errors import BadInput

_FULL_STOP = re.compile(r"""\w\w[)"'”’]*[.。।](?:[\s"'”’)]|$)|。""")
_READ_ON = re.compile(
    r"(?:^|[.…\]]\s*)\W*(?:read (?:more|on)|continue reading|keep reading|read the rest"
    r"|(?:read |view )?(?:the )?full (?:story|article)|(?:click|tap) (?:here )?to read)\b(?!:.)[^.]{0,150}\W*$",
    re.I,
)
_FEED_FOOTER = re.compile(r"The (?:post|article) .{1,300} (?:appeared first|first appeared) on .{1,100}")
_SHORTEST_FULL_TEXT = 300
_LONGEST_SUMMARY = 1000
_MOST_TEASER_PARAGRAPHS = 2


@dataclass(frozen=True, slots=True)
class Page:
    title: str = ""
    own_title: str = ""  # the headline that it shows to one who comes with none in mind
    body: str = ""  # paragraphs joined by a blank line; empty when there is a reason
    reason: str | None = None  # why this is no story
    canonical: str | None = None  # as the page declares it, which may be wrong
    published: datetime | None = None
    section: str | None = None
    authors: tuple[str, ...] = ()
    opinion: bool = False


def extract(html: bytes, url: str | None, title: str = "", charset: str | None = None) -> Page:
    """`title` is the feed's headline. `charset` is the one that the server named."""
    try:
        tree = parse_html(to_text(html, charset))
    except BadInput as error:
        return Page(reason=str(error))
    metadata = Metadata(tree)
    headline, heading = metadata.headline(title)
    own_title, _ = metadata.headline("")
    canonical, published = metadata.canonical(url), metadata.published()
    story, reason = _read_story(tree, headline, heading, dated=published is not None, promised=title)
    if not reason and metadata.is_locked() and is_preview(story, metadata.word_count()):
        reason = PAYWALL.reason
    body = "" if reason else "\n\n".join(story)
    if reason and reason != PAYWALL.reason:
        # A page that scripts draw may hold its story as linked data only.
        body = full_story(metadata.article_body(), headline, teaser_paragraphs=1) or ""
    return Page(
        title=headline,
        own_title=own_title,
        body=body,
        reason=None if body else reason,
        canonical=canonical,
        published=published,
        section=metadata.section(),
        authors=metadata.authors(),
        opinion=is_opinion(url, None) or is_opinion(canonical, None) or metadata.says_opinion(headline),
    )


def full_story(content_html: str, title: str, teaser_paragraphs: int = _MOST_TEASER_PARAGRAPHS) -> str | None:
    """The story in a feed entry's HTML, or None where that is only a teaser or a summary."""
    if "<p" not in content_html.lower():
        content_html = re.sub(r"\n\s*\n", "<br>", content_html)
    try:
        tree = parse_html(f"<html><body>{content_html}</body></html>")
    except BadInput:
        return None
    shown = [p.text for p in remove_clutter(tree, None) if not _FEED_FOOTER.fullmatch(p.text)]
    paragraphs = [p for p in split_paragraphs(tree) if not _FEED_FOOTER.fullmatch(p.text)]
    story = [text for text in without_promotions(paragraphs, title) if not is_notice(text)]
    size = sum(map(len, story))
    if size < (_SHORTEST_FULL_TEXT if len(story) > teaser_paragraphs else _LONGEST_SUMMARY):
        return None
    if is_cut_short(story[-1]) or _READ_ON.search(shown[-1][-300:]) or is_stub([], shown[-3:], []):
        return None
    return None if wall_reason(title, story, dated=True) else "\n\n".join(story)


def _read_story(
    tree: HtmlElement, headline: str, heading: HtmlElement | None, dated: bool, promised: str
) -> tuple[list[str], str | None]:
    shown = remove_clutter(tree, heading)
    found = find_story(tree, heading)
    story = without_promotions(found, headline)
    is_shouted = 2 * sum(text.endswith("!") for text in story) > len(story) > 1
    if not (is_shouted or any(len(text) > 200 or _FULL_STOP.search(text) for text in story)):
        story = []  # headlines and labels only
    # With no story left, the notice may have been pruned as a banner.
    reason = wall_reason(headline, story or [p.text for p in shown if p.linked < 0.5], dated, promised)
    if not reason and is_stub(story, _from_heading(shown, heading), [p.text for p in found]):
        reason = PAYWALL.reason
    story = [text for text in story if not is_notice(text)]
    return story, reason or (None if story else "no article text")


def _from_heading(paragraphs: list[Paragraph], heading: HtmlElement | None) -> list[str]:
    start = next((index for index, paragraph in enumerate(paragraphs) if paragraph.element is heading), 0)
    return [paragraph.text for paragraph in paragraphs[start:]]

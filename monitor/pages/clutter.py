"""Empties the parts of a tree that their tag, name or shape shows to be no part of the story."""

import re
from collections import Counter
from collections.abc import Iterable

from lxml.etree import strip_elements
from lxml.html import HtmlElement

from monitor.pages.paragraphs import HEADINGS, Paragraph, split_paragraphs

_NOT_TEXT = (
    *("audio", "button", "canvas", "head", "iframe", "input", "label", "noscript", "object", "script", "select"),
    *("style", "svg", "template", "textarea", "title", "video"),
)
_SIDE_TAGS = frozenset({"aside", "dialog", "figcaption", "footer", "form", "nav"})
_SIDE_ROLES = frozenset({"alertdialog", "banner", "complementary", "contentinfo", "dialog", "navigation", "tooltip"})
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_HIDING_CLASSES = frozenset({"hidden", "hide", "is-hidden", "sr-only", "visually-hidden", "screen-reader-text"})

# Names are matched as whole words, after `relatedLinks` and `related-links` have both become `related links`.
_NAME_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STATE_CLASS = re.compile(r"(?:tag|category|topic|section|has|no|with|is|show|type|format)[-_]|.*[:\[]")
_STORY_NAME = re.compile(r"\b(?:article|story|entry|post) ?(?:body|content|text)\b")
_FOREIGN_NAME = re.compile(
    r"\b(?:comments|comment ?(?:list|s? ?area|thread)|disqus|cookies?|consent|gdpr|onetrust|fact ?box|info ?box)\b"
)
_SIDE_NAME = re.compile(
    r"""\b(?:
    related\w*|recommend\w*|recirc\w*|trending|popular|most\ (?:read|viewed)|(?:read|see)\ ?(?:more|next|also)
    |also\ read|more\ (?:stories|news|from|on|link)|latest|outbrain|taboola|sidebar|breadcrumbs?|pagination|comment
    |newsletters?|sign\ ?up|subscribe|donat(?:e|ion)|promo\w*|cta|advert\w*|ads?|sponsor\w*|affiliate|disclaimer
    |share|sharing|sharedaddy|toolbar|tags|byline|bio|about\ (?:the\ )?author|author\ (?:box|info|card|desc\w*)
    |timestamp|copyright|footer|caption|credits?|gallery|slideshow|carousel|pull\ ?quote
    |modal|popup|tooltip|rollover|hover\ ?card|print\ (?:only|header)|nocontent
    )\b""",
    re.X,
)
_LONGEST_ASIDE = 1000


def remove_clutter(tree: HtmlElement, headline: HtmlElement | None) -> list[Paragraph]:
    """Prunes in place. Returns what the page showed, less hidden parts and comments, for notices to be found in."""
    strip_elements(tree, *_NOT_TEXT, with_tail=False)
    paragraphs = split_paragraphs(tree)
    prose = _prose_under(paragraphs)
    marked = [element for element in prose if _STORY_NAME.search(_name(element))]
    story = max(marked, key=prose.__getitem__, default=tree)
    essential = {tree, *_with_ancestors(story), *_with_ancestors(headline)}
    if prose[story] < 0.25 * prose[tree]:
        story = tree
    # Wrappers carry names such as `sidebar-layout`; what tells them from a sidebar is that they hold the text.
    bulk = {element for element in story.iter() if prose[element] > 0.5 * prose[story]}

    sizes: Counter[HtmlElement | None] = Counter()
    for paragraph in paragraphs:
        if paragraph.element.tag == "p" and paragraph.is_prose:
            sizes[paragraph.element.getparent()] += min(len(paragraph.text), _LONGEST_ASIDE // 4)
    long_reads = {element for box, size in sizes.items() if size > _LONGEST_ASIDE for element in _with_ancestors(box)}

    unseen: set[HtmlElement] = set()
    clutter = []
    waiting = [tree]
    while waiting:
        element = waiting.pop()
        if element not in essential and element.tag != "body":
            name = _name(element)
            hidden = _is_hidden(element) and element not in bulk
            aside = element not in bulk and _is_aside(element, "" if element in long_reads else name)
            if hidden or aside or _FOREIGN_NAME.search(name):
                clutter.append(element)
                if hidden or "comment" in name:
                    unseen.update(element.iter())
                continue
        waiting.extend(element)
    for element in clutter:
        element.clear(keep_tail=True)
    return [paragraph for paragraph in paragraphs if paragraph.element not in unseen]


def _prose_under(paragraphs: Iterable[Paragraph]) -> Counter[HtmlElement]:
    prose: Counter[HtmlElement] = Counter()
    for paragraph in paragraphs:
        if len(paragraph.text) > 60 and paragraph.linked < 0.5 and paragraph.element.tag not in HEADINGS:
            for element in _with_ancestors(paragraph.element):
                prose[element] += len(paragraph.text)
    return prose


def _with_ancestors(element: HtmlElement | None) -> list[HtmlElement]:
    return [] if element is None else [element, *element.iterancestors()]


def _name(element: HtmlElement) -> str:
    """The words of an element's names. Classes such as `tag-cookies` or `has-ads` say nothing of what it is."""
    get = element.get
    names = (
        f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {get('data-component', '')} {get('data-testid', '')}"
    )
    kept = [name for name in names.split() if not _STATE_CLASS.match(name)]
    return " ".join(_NAME_WORDS.findall(" ".join(kept))).lower() if kept else ""


def _is_hidden(element: HtmlElement) -> bool:
    return (
        element.get("hidden") is not None
        or bool(_HIDING_STYLE.search(element.get("style", "")))
        or not _HIDING_CLASSES.isdisjoint(element.get("class", "").split())
    )


def _is_aside(element: HtmlElement, name: str) -> bool:
    if element.tag == "figure":
        return element.find(".//table") is None and element.find(".//blockquote") is None
    if element.tag == "a" and len(element) == 0 and (element.tail or "").strip():
        return False  # words in the middle of a sentence, whatever the link is called
    return element.tag in _SIDE_TAGS or element.get("role") in _SIDE_ROLES or bool(_SIDE_NAME.search(name))

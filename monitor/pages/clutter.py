"""Empties the parts of a tree that their tag, name or shape shows to be no part of the story."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from lxml.etree import strip_elements
from lxml.html import HtmlElement

from monitor.pages.paragraphs import HEADINGS, Paragraph, split_paragraphs

_NOT_TEXT = (
    *("audio", "button", "canvas", "iframe", "img", "input", "label", "noscript", "object", "script"),
    *("select", "style", "svg", "template", "textarea", "title", "video"),
)
_BESIDE = frozenset({"aside", "dialog", "figcaption", "footer", "nav"})
_SIDE_TAGS = _BESIDE | {"form"}  # some frameworks wrap the whole page in a form
_SIDE_ROLES = frozenset({"alertdialog", "banner", "complementary", "contentinfo", "dialog", "navigation", "tooltip"})
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_HIDING_CLASSES = frozenset({"hidden", "hide", "is-hidden", "sr-only", "visually-hidden", "screen-reader-text"})

# Names are matched as whole words, after `relatedLinks` and `related-links` have both become `related links`.
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "data-component", "data-testid")
_NAME_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STATE_CLASS = re.compile(r"(?:tag|category|topic|section|has|no|with|is|show|type|format)[-_]|.*[:\[]")
_STORY_NAME = re.compile(r"\b(?:article|story|entry|post) ?(?:body|content|text)\b")
_FOREIGN_NAME = re.compile(
    r"\b(?:comments|comment ?(?:list|s? ?area|thread)|disqus|cookies?|consent|gdpr|onetrust|fact ?box|info ?box)\b"
)
_SIDE_NAME = re.compile(
    r"""\b(?:
    related\w*|recommend\w*|recirc\w*|trending|popular|most\ (?:read|viewed)|(?:read|see)\ ?(?:more|next|also)
    |also\ read|more\ (?:stories|news|from|on|link)|latest(?!\ updates)|outbrain|taboola|sidebar
    |breadcrumbs?|pagination|comment
    |newsletters?|sign\ ?up|subscribe|donat(?:e|ion)|promo\w*|cta|advert\w*|ads?|sponsor\w*|affiliate|disclaimer
    |share|sharing|sharedaddy|toolbar|tags|byline|bio|about\ (?:the\ )?author|author\ (?:box|info|card|desc\w*)
    |timestamp|copyright|footer|caption|credits?|gallery|carousel|pull\ ?quote
    |modal|popup|tooltip|rollover|hover\ ?card|print\ (?:only|header)|nocontent
    )\b""",
    re.X,
)
_LONGEST_BOX = 500


def remove_clutter(tree: HtmlElement, headline: HtmlElement | None) -> list[Paragraph]:
    """Prunes in place. Returns what the page showed, less hidden parts and comments, for notices to be found in."""
    sign_ups = tree.xpath(".//input[@type='email']/..")
    strip_elements(tree, *_NOT_TEXT, with_tail=False)
    paragraphs = split_paragraphs(tree)
    prose = _prose_under(paragraphs)
    marked = (e for e in prose if _STORY_NAME.search(_name(e)) and not any(map(_is_hidden, _with_ancestors(e))))
    story = max(marked, key=prose.__getitem__, default=tree)
    essential = {*_with_ancestors(story), *_with_ancestors(headline)}
    # Wrappers carry names such as `sidebar-layout`; what tells them from a sidebar is that they hold the text.
    scope = story if prose[story] > prose[tree] / 4 else tree
    much = max(prose[scope] / 2, _LONGEST_BOX)
    bulk = {element for element in scope.iter() if prose[element] > much and element.tag not in _BESIDE}
    story_classes = {element.get("class", element) for element in bulk | _around_long_text(paragraphs)}

    insets = {_small_box_around(form, essential) for form in sign_ups} | _cards(paragraphs)

    unseen: set[HtmlElement] = set()
    waiting = [tree]
    while waiting:
        element = waiting.pop()
        if element not in essential and element.tag != "body":
            name = _name(element)
            hidden = element not in bulk and _is_hidden(element)
            telling_name = "" if element.get("class", element) in story_classes else name
            aside = element in insets or (element not in bulk and _is_aside(element, telling_name))
            if hidden or aside or _FOREIGN_NAME.search(name):
                if hidden or "comment" in name:
                    unseen.update(element.iter())
                element.clear(keep_tail=True)  # it stays, empty, to part the text on either side
        waiting.extend(element)
    return [paragraph for paragraph in paragraphs if paragraph.element not in unseen]


def _prose_under(paragraphs: list[Paragraph]) -> Counter[HtmlElement]:
    """How much running text each element holds. The blurb under a linked headline is none."""
    prose: Counter[HtmlElement] = Counter()
    after_link = False
    for paragraph in paragraphs:
        size = len(paragraph.text)
        if size > (300 if after_link else 60) and paragraph.linked < 0.5 and paragraph.element.tag not in HEADINGS:
            for element in _with_ancestors(paragraph.element):
                prose[element] += size
        after_link = paragraph.linked > 0.9 and size > 25
    return prose


def _around_long_text(paragraphs: list[Paragraph]) -> set[HtmlElement]:
    """The elements around a row of paragraphs that is longer than any pitch or biography."""
    sizes: Counter[HtmlElement] = Counter()
    for paragraph in paragraphs:
        if paragraph.element.tag == "p" and paragraph.is_prose:
            sizes[paragraph.box] += min(len(paragraph.text), _LONGEST_BOX // 2)
    return {element for box, size in sizes.items() if size > 2 * _LONGEST_BOX for element in _with_ancestors(box)}


def _cards(paragraphs: list[Paragraph]) -> set[HtmlElement]:
    """Boxes among a story's paragraphs that hold only a label, a linked headline and its blurb."""
    boxes: dict[HtmlElement | None, list[Paragraph]] = defaultdict(list)
    for paragraph in paragraphs:
        boxes[paragraph.box].append(paragraph)
    cards = [
        held[0].box
        for held in boxes.values()
        if len(held) in (2, 3) and held[0].element.tag in HEADINGS and held[-2].is_linked_headline
    ]
    beside = Counter(card.getparent() for card in cards)
    # Where they outnumber the paragraphs they are the story: a live blog, or a list of reviews.
    return {
        card for card in cards if sum(p.is_prose for p in boxes.get(card.getparent(), ())) > beside[card.getparent()]
    }


def _small_box_around(field: HtmlElement, essential: set[HtmlElement]) -> HtmlElement | None:
    """The nearest element that holds a form's pitch, unless it has more text than a pitch."""
    for box in _with_ancestors(field):
        if box in essential or len(text := box.text_content().strip()) > _LONGEST_BOX / 2:
            break
        if len(text) > 40:
            return box if len(box.findall(".//p")) < 2 or box.xpath("h2|h3|h4") else None
    return None


def _with_ancestors(element: HtmlElement | None) -> list[HtmlElement]:
    return [] if element is None else [element, *element.iterancestors()]


def _name(element: HtmlElement) -> str:
    """The words of an element's names. Classes such as `tag-cookies` or `has-ads` say nothing of what it is."""
    names = " ".join([element.get(attribute, "") for attribute in _NAMING_ATTRIBUTES])
    return _words_of(names)


@lru_cache(maxsize=4096)
def _words_of(names: str) -> str:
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

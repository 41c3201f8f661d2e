"""Finds the story among a page's paragraphs.

trafilatura says where the story is. Its own output can lose paragraphs and take in their neighbours, so the text comes
from the paragraphs that stand where most of its choice stands.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise

import trafilatura
from lxml.html import HtmlElement

from monitor.pages.paragraphs import HEADINGS, Paragraph, split_paragraphs, words

WordPairs = set[tuple[str, str]]

_NESTING_TAGS = HEADINGS | {
    "blockquote",
    "dd",
    "dl",
    "dt",
    "li",
    "ol",
    "p",
    "pre",
    "table",
    "tbody",
    "thead",
    "tr",
    "ul",
}
_STANDFIRST_NAME = re.compile(r"stand-?first|dek|excerpt|summary|sub-?(?:title|head)|lead|lede|intro|teaser", re.I)
_LONGEST_VOTE = 800  # so that a copy of the whole story in one block doesn't outvote its paragraphs
_UNCHOSEN_VOTE = 0.2
_MAIN_SHARE = 0.3


def find_story(tree: HtmlElement, headline: HtmlElement | None) -> list[Paragraph]:
    paragraphs = split_paragraphs(tree)
    chosen = _chosen_by_trafilatura(tree, paragraphs)
    kinds = {paragraph: _kind(_box(paragraph.element)) for paragraph in paragraphs}
    votes: Counter[Hashable] = Counter()
    for paragraph in paragraphs:
        if paragraph.element.tag not in HEADINGS:
            trust = 1 if paragraph in chosen else _UNCHOSEN_VOTE * paragraph.is_prose
            votes[kinds[paragraph]] += round(trust * min(len(paragraph.text), _LONGEST_VOTE) * (1 - paragraph.linked))
    if not votes.total():
        return []
    best, most = votes.most_common(1)[0]
    main = {kind for kind, count in votes.items() if count >= _MAIN_SHARE * most}
    sure = [p for p in paragraphs if p in chosen and kinds[p] in main] or [p for p in paragraphs if kinds[p] == best]
    main = {kinds[paragraph] for paragraph in sure}

    frame = _frame(sure)
    article = set(next((e for e in (frame, *frame.iterancestors()) if e.tag == "article"), frame).iter())
    core = [p for p in paragraphs if kinds[p] in main and p.element in article]
    framed = set(_frame(core).iter())
    first, last = paragraphs.index(core[0]), paragraphs.index(core[-1])
    top = next((index for index, p in enumerate(paragraphs) if p.element is headline), -1)
    if sum(len(p.text) for p in paragraphs[: top + 1] if kinds[p] == best) > 0.5 * sum(len(p.text) for p in core):
        top = -1  # the headline is placed by style, after the text

    def belongs(index: int, paragraph: Paragraph) -> bool:
        if paragraph.element not in framed:
            return index < first and _is_standfirst(paragraph, paragraph in chosen, under_headline=top >= 0)
        if kinds[paragraph] in main or _is_quotation(paragraph.element):
            return True
        if first < index < last:
            return paragraph in chosen
        return paragraph in chosen and paragraph.is_prose

    story = [p for index, p in enumerate(paragraphs) if index > top and belongs(index, p)]
    # Pull quotes and summaries say again what the main text says.
    told = _word_pairs(p.text for p in story if kinds[p] == best)
    return [p for p in story if kinds[p] == best or len(p.text) < 60 or not _is_among(p, told)]


def _chosen_by_trafilatura(tree: HtmlElement, paragraphs: list[Paragraph]) -> set[Paragraph]:
    lines = set((trafilatura.extract(tree, fast=True, include_comments=False) or "").splitlines())
    pairs = _word_pairs(lines)
    return {paragraph for paragraph in paragraphs if paragraph.text in lines or _is_among(paragraph, pairs)}


def _word_pairs(texts: Iterable[str]) -> WordPairs:
    return {pair for text in texts for pair in pairwise(words(text))}


def _is_among(paragraph: Paragraph, known: WordPairs) -> bool:
    pairs = _word_pairs([paragraph.text])
    return len(pairs & known) > 0.8 * len(pairs)


def _is_standfirst(paragraph: Paragraph, chosen: bool, under_headline: bool) -> bool:
    element = paragraph.element
    if element.tag in HEADINGS or element.tag == "li" or len(paragraph.text) < 60 or paragraph.linked > 0.5:
        return False
    names = f"{element.get('class')} {_box(element).get('class')}"
    return (chosen and paragraph.is_prose) or (under_headline and bool(_STANDFIRST_NAME.search(names)))


def _is_quotation(element: HtmlElement) -> bool:
    return element.tag == "blockquote" or next(element.iterancestors("blockquote"), None) is not None


def _box(element: HtmlElement) -> HtmlElement:
    """What a paragraph, heading, list or table stands in."""
    while element.tag in _NESTING_TAGS and (parent := element.getparent()) is not None:
        element = parent
    return element


def _kind(box: HtmlElement) -> Hashable:
    """Stories are often dealt into several boxes of one class, with advertisements between them."""
    if name := box.get("class"):
        return box.tag, name
    parent = box.getparent()
    return box if parent is None or box.tag != "div" else (box.tag, _kind(parent))


def _frame(paragraphs: list[Paragraph]) -> HtmlElement:
    """The smallest element around paragraphs that are in page order."""
    first, last = _box(paragraphs[0].element), _box(paragraphs[-1].element)
    around_last = {last, *last.iterancestors()}
    return next(element for element in (first, *first.iterancestors()) if element in around_last)

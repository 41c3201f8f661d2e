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
from monitor.pages.walls import is_notice

WordPairs = set[tuple[str, str]]

_STANDFIRST_NAME = re.compile(r"stand-?first|dek|excerpt|summary|sub-?(?:title|head)|lead|lede|intro|teaser", re.I)
_LONGEST_VOTE = 800  # so that a copy of the whole story in one block doesn't outvote its paragraphs
_DOUBTFUL_VOTE = 0.2
_MOST_ELEMENTS = 5000  # trafilatura takes quadratic time on some larger trees
_TOO_DEEP = f"boolean({'/*' * 256})"  # it recurses, and expects no more levels than libxml2 allows by default
_MAIN_SHARE = 0.3  # of the leading kind's votes


def find_story(tree: HtmlElement, headline: HtmlElement | None) -> list[Paragraph]:
    paragraphs = split_paragraphs(tree)
    chosen = _chosen_by_trafilatura(tree, paragraphs)
    kinds = {paragraph: _kind(paragraph.box) for paragraph in paragraphs}
    top = next((index for index, p in enumerate(paragraphs) if p.element is headline), -1)
    votes: Counter[Hashable] = Counter()
    for index, paragraph in enumerate(paragraphs):
        votes[kinds[paragraph]] += _vote(paragraph, paragraph in chosen, above_headline=index < top)
    if not votes.total():
        return []
    best, most = votes.most_common(1)[0]
    main = {kind for kind, count in votes.items() if count >= _MAIN_SHARE * most}
    sure = [p for p in paragraphs if p in chosen and kinds[p] in main] or [p for p in paragraphs if kinds[p] == best]
    main = {kinds[paragraph] for paragraph in sure}

    # Boxes of the same kinds hold the rest of the story, but only within its article: more may follow on the page.
    frame = _frame(sure)
    articles = frame.xpath("ancestor-or-self::article")  # the outermost comes first; a live blog nests its entries
    article = set((articles[0] if articles else frame).iter())
    core = [p for p in paragraphs if kinds[p] in main and p.element in article]
    framed = set(_frame(core).iter())
    first, last = paragraphs.index(core[0]), paragraphs.index(core[-1])
    if sum(len(p.text) for p in paragraphs[: top + 1] if kinds[p] == best) > 0.5 * sum(len(p.text) for p in core):
        top = -1  # the headline is placed by style, after the text

    def belongs(index: int, paragraph: Paragraph) -> bool:
        if paragraph.element not in framed:
            return index < first and _is_standfirst(paragraph, paragraph in chosen, under_headline=top >= 0)
        if kinds[paragraph] in main or paragraph.quoted:
            return True
        if first < index < last:
            return paragraph in chosen
        return paragraph in chosen and paragraph.is_prose

    story = [p for index, p in enumerate(paragraphs) if index > top and belongs(index, p)]
    emptied = _boxes_with_text(paragraphs) - _boxes_with_text(story)
    story = [p for p in story if kinds[p] in main or p.box not in emptied]  # a heading goes with its box
    # Pull quotes and summaries say again what the main text says.
    told = _word_pairs(p.text for p in story if kinds[p] == best)
    return [p for p in story if kinds[p] == best or len(p.text) < 60 or not _is_among(p, told)]


def _vote(paragraph: Paragraph, chosen: bool, above_headline: bool) -> int:
    if paragraph.element.tag in HEADINGS or not (chosen or paragraph.is_prose):
        return 0
    if is_notice(paragraph.text):
        return 1  # it wins only where there is nothing else
    trust = (1 if chosen else _DOUBTFUL_VOTE) * (_DOUBTFUL_VOTE if above_headline else 1) * (1 - paragraph.linked)
    return round(trust * min(len(paragraph.text), _LONGEST_VOTE))


def _chosen_by_trafilatura(tree: HtmlElement, paragraphs: list[Paragraph]) -> set[Paragraph]:
    if tree.xpath("count(//*)") > _MOST_ELEMENTS or tree.xpath(_TOO_DEEP):
        return {paragraph for paragraph in paragraphs if paragraph.linked < 0.5}
    lines = set((trafilatura.extract(tree, fast=True, include_comments=False) or "").splitlines())
    pairs = _word_pairs(lines)
    return {paragraph for paragraph in paragraphs if paragraph.text in lines or _is_among(paragraph, pairs)}


def _boxes_with_text(paragraphs: list[Paragraph]) -> set[HtmlElement]:
    return {paragraph.box for paragraph in paragraphs if paragraph.element.tag not in HEADINGS}


def _word_pairs(texts: Iterable[str]) -> WordPairs:
    return {pair for text in texts for pair in pairwise(words(text))}


def _is_among(paragraph: Paragraph, known: WordPairs) -> bool:
    pairs = _word_pairs([paragraph.text])
    return len(pairs & known) > 0.8 * len(pairs)


def _is_standfirst(paragraph: Paragraph, chosen: bool, under_headline: bool) -> bool:
    element = paragraph.element
    if element.tag in HEADINGS or element.tag == "li" or len(paragraph.text) < 60 or paragraph.linked > 0.5:
        return False
    names = f"{element.get('class')} {paragraph.box.get('class')}"
    return (chosen and paragraph.is_prose) or (under_headline and bool(_STANDFIRST_NAME.search(names)))


def _kind(box: HtmlElement) -> Hashable:
    """Stories are often dealt into several boxes of one class, with advertisements between them."""
    depth = 0
    while box.tag == "div" and not box.get("class") and (parent := box.getparent()) is not None:
        box, depth = parent, depth + 1
    return depth, str(box.tag), box.get("class") or box


def _frame(paragraphs: list[Paragraph]) -> HtmlElement:
    """The smallest element around paragraphs that are in page order."""
    first, last = paragraphs[0].box, paragraphs[-1].box
    around_last = {last, *last.iterancestors()}
    return next(element for element in (first, *first.iterancestors()) if element in around_last)

"""Splits a tree into the paragraphs that a reader would see, each with its place in the tree."""

import re
from dataclasses import dataclass

from lxml.etree import iterwalk
from lxml.html import HtmlElement

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_NESTING = HEADINGS | {"blockquote", "dd", "dl", "dt", "li", "ol", "p", "pre", "table", "tbody", "thead", "tr", "ul"}
_BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "html", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ufffd]")


@dataclass(frozen=True, slots=True, eq=False)
class Paragraph:
    text: str
    element: HtmlElement  # the nearest block around it
    linked: float  # the share of its text that lies in links
    italic: bool
    quoted: bool

    @property
    def box(self) -> HtmlElement:
        """What the paragraph, or its list or table, stands in."""
        element = self.element
        while element.tag in _NESTING and (parent := element.getparent()) is not None:
            element = parent
        return element

    @property
    def is_sentence(self) -> bool:
        return self.text.rstrip("\"'”’»)] ").endswith((".", "?", "!", ":", "…", "。", "！", "？", "।", "؟"))

    @property
    def is_prose(self) -> bool:
        return len(self.text) > 60 and self.linked < 0.5 and self.is_sentence

    @property
    def is_linked_headline(self) -> bool:
        text = self.text
        if " " not in text or len(text) <= 20:
            return False
        if text.rstrip("\"'”’").endswith((".", ":")):  # a story may link most of one of its own sentences
            return self.linked == 1 and text.endswith(".") and len(text) < 100 and not self.quoted
        return self.linked > 0.85


def tidy(text: str) -> str:
    """One line, without control characters or the marks left by undecodable bytes."""
    return " ".join(_UNSEEN.sub("", text).split())


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def split_paragraphs(root: HtmlElement) -> list[Paragraph]:
    paragraphs = []
    blocks = [root]
    pieces: list[str] = []
    open_links = open_italics = open_quotes = size = linked = italic = 0
    for event, element in iterwalk(root, events=("start", "end")):
        tag, step = element.tag, 1 if event == "start" else -1
        if tag in ("td", "th") and len(element) < 3 and len(element.text_content()) < 100:
            pieces.append(" ")  # a row of data is one line; a cell that lays out the page is a block
        elif tag in _BLOCKS or tag == "br" or element is root:
            if size and (text := tidy("".join(pieces))):
                paragraphs.append(Paragraph(text, blocks[-1], linked / size, italic > 0.9 * size, open_quotes > 0))
            pieces, size, linked, italic = [], 0, 0, 0
            open_quotes += step * (tag == "blockquote")
            if step == 1:
                blocks.append(element)
            else:
                blocks.pop()
        elif tag == "a" and element.get("href"):
            open_links += step
        elif tag in ("em", "i"):
            open_italics += step
        if piece := element.text if step == 1 else element.tail:
            pieces.append(piece)
            length = len(piece.strip())
            size += length
            linked += length if open_links else 0
            italic += length if open_italics else 0
    return paragraphs

"""A page's bytes in, its story out. Pure: the same page always gives the same text."""

from dataclasses import dataclass
from datetime import datetime

import trafilatura

from monitor.pages.opinion import is_opinion


@dataclass(frozen=True, slots=True)
class Page:
    title: str = ""
    body: str = ""  # paragraphs joined by a blank line; empty when there is a reason
    reason: str | None = None  # why this is no story
    canonical: str | None = None  # as the page declares it, which may be wrong
    published: datetime | None = None
    section: str | None = None
    authors: tuple[str, ...] = ()
    opinion: bool = False


def extract(html: bytes, url: str | None, charset: str | None = None, title: str = "") -> Page:
    tree = trafilatura.load_html(html)
    if tree is None:
        return Page(reason="not an HTML page")
    headline = " ".join(tree.xpath("string(//h1)").split())
    lines = (trafilatura.extract(tree, include_comments=False) or "").splitlines()
    body = "\n\n".join(line for line in lines if line and line != headline)
    return Page(headline, body, None if body else "no article text", opinion=is_opinion(url, None))


def feed_text(content_html: str, title: str) -> str | None:
    body = extract(f"<html><body><article>{content_html}</article></body></html>".encode(), None, title=title).body
    return body if len(body) > 600 else None

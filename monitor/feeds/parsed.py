"""What every feed format is read into."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

from monitor.text.plain import plain_line
from storage.errors import BadInput
from storage.records import Entry

MAX_ENTRIES = 50_000


@dataclass(frozen=True, slots=True)
class ParsedFeed:
    title: str
    entries: tuple[Entry, ...]
    sitemaps: tuple[str, ...] = ()  # the children of a sitemap index, newest first


def check_entry_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise BadInput(f"the feed has more than {MAX_ENTRIES:,} entries")


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(plain_line, names))))


def text_as_html(text: str) -> str:
    paragraphs = filter(None, map(str.strip, re.split(r"\n\s*\n", text)))
    return "".join(f"<p>{html.escape(paragraph, quote=False)}</p>" for paragraph in paragraphs)

"""Titles, names and addresses from outside, made fit to store and show."""

import html
import re
from urllib.parse import urljoin, urlsplit

# Only real tags with real attributes, so that "a <b and c> d" and "<name withheld>" survive.
_BLOCKS = "br|p|div|h[1-6]|li|ul|ol|hr|blockquote"
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|img|ins|mark|nobr|q|s|small|span|strike|strong|sub|sup|time|tt|u|wbr"
_ATTRIBUTES = r"""(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+/?"""
_TAG = re.compile(rf"</?(?:(?P<block>{_BLOCKS})|{_INLINE}){_ATTRIBUTES}>|<!\[CDATA\[|\]\]>", re.IGNORECASE)
_HIDDEN = re.compile(r"<(script|style)\b[^<]*+</\1>|<!--[^<>]*-->", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile(r"[\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\ufffd]")
_MOST_ESCAPINGS = 4


def without_controls(text: str) -> str:
    """Drops what databases and terminals can't take: NUL, colour codes, halves of surrogate pairs."""
    return _CONTROL.sub("", text)


def plain_line(markup: str) -> str:
    """One line with no tags, entities or control characters, even if it was escaped more than once."""
    for _ in range(_MOST_ESCAPINGS):
        markup = _ENTITY.sub(_character, markup)
    text = _TAG.sub(lambda tag: " " if tag["block"] else "", _HIDDEN.sub("", markup))
    return " ".join(_INVISIBLE.sub("", without_controls(text)).split())


def web_address(link: str, base: str = "") -> str:
    """The absolute http or https address of a link, or "" if it has none."""
    if not (link := _INVISIBLE.sub("", without_controls(link)).strip()):
        return ""
    try:
        address = urljoin(base, link)
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and " " not in parts.netloc and parts.port != 0
    except ValueError:
        return ""
    return address if valid else ""


def without_feed_scheme(link: str) -> str:
    """`feed://host/path` and `feed:https://host/path` are old ways to write a feed's address."""
    return re.sub(r"^feed:(?:(?=http)|(//))", lambda scheme: "http://" if scheme[1] else "", link, flags=re.IGNORECASE)


def _character(entity: re.Match[str]) -> str:
    character = html.unescape(entity[0])
    # `unescape` would read the start of an unknown name: "&notes;" as "¬es;".
    return character if len(character) <= 2 else entity[0]

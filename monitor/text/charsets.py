"""Bytes to text, for feeds, pages and files alike."""

import codecs

from bs4.dammit import UnicodeDammit
from w3lib.encoding import html_body_declared_encoding


def to_text(data: bytes, served: str | None = None) -> str:
    """A byte-order mark or valid UTF-8 outranks the document's own label, which outranks the server's, `served`."""
    if data in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):  # an empty file; the library misreads it
        return ""
    # A server's warnings may stand before an XML declaration. Browsers read GBK as its larger relative.
    declared = html_body_declared_encoding(data[max(data.find(b"<?xml", 0, 1024), 0) :]) or ""
    labels = filter(None, ("utf-8", declared.replace("gbk", "gb18030"), served, "latin-1"))
    read = UnicodeDammit(data, user_encodings=list(labels))
    if str(read.original_encoding).startswith("utf"):
        return read.unicode_markup or ""
    from ftfy import fix_encoding  # slow to import, and seldom needed

    # It restores Windows-1252 that was read as Latin-1, and the UTF-8 around a stray byte.
    return fix_encoding(read.unicode_markup or "")

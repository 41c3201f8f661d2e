"""Mends the faults that real feeds have, so that one bad byte or ampersand spoils nothing around it."""

import codecs
import html
import re
from contextlib import suppress
from html.entities import html5

from bs4.dammit import EncodingDetector

from storage.errors import BadInput

MAX_BYTES = 50_000_000

# A byte that isn't UTF-8 is nearly always Windows-1252, pasted in from a word processor.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(0x80, 0x100)}
_DECLARED_CHARSET = re.compile(rb"""<\?xml[^>]{0,100}encoding\s*=\s*["']([\w.:-]+)""", re.IGNORECASE)
# Publishers name the small character set and use its larger relative, as browsers allow.
_SUPERSETS = {"iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITY_DECLARATION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*+)"|'([^']*+)')""")
_REFERENCE = re.compile(r"&([\w.-]+);")
_FAULT = re.compile(
    r"(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))"
    r"|&(?!(?:amp|lt|gt|quot|apos);)(?:(?P<name>#?[\w.-]{1,32});)?"
    r"|<(?![^\W\d]|[/!?])",
    re.DOTALL,
)


def feed_text(data: bytes, charset: str | None) -> str:
    """The bytes outrank the feed's declaration, which outranks the server's `charset`: either label may be wrong."""
    data, marked = EncodingDetector.strip_byte_order_mark(data)
    wide = marked or {b"<\0?\0": "utf-16le", b"\0<\0?": "utf-16be"}.get(data[:4])
    if wide and wide != "utf-8":
        return data.decode(wide, "replace")
    text = data.decode("utf-8", "surrogateescape")
    strays = len(data) - len(text.encode("utf-8", "ignore"))
    if not strays:
        return text
    well_formed = len(text) - len(text.encode("ascii", "ignore")) - strays
    if strays > well_formed:
        declared = _DECLARED_CHARSET.search(data, 0, 4096)
        for label in (declared[1].decode() if declared else "", charset or ""):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(label).name
                if not name.startswith(("utf", "ascii")):
                    return data.decode(_SUPERSETS.get(name, name), "replace")
    return text.translate(_STRAY_BYTES)


def mend_xml(element: str, prolog: str) -> str:
    """The root element with only XML's own characters and entities. Those declared in `prolog` are written out."""
    entities = _Entities(prolog)

    def mend(fault: re.Match[str]) -> str:
        if fault["literal"]:
            return fault[0]
        name = fault["name"] or ""
        if name in entities.values:
            return entities.use(name)
        is_character = name.startswith("#") or f"{name};" in html5
        return html.escape(html.unescape(fault[0]).replace("\ufffd", "") if is_character else fault[0])

    return _NOT_XML.sub(lambda control: " " if control[0] in "\v\f" else "", _FAULT.sub(mend, element))


class _Entities:
    """A document's own entities, within a budget. External ones are never read."""

    def __init__(self, prolog: str) -> None:
        self.values: dict[str, str] = {}
        self._budget = MAX_BYTES
        for name, double_quoted, single_quoted in _ENTITY_DECLARATION.findall(prolog):
            self.values[name] = _REFERENCE.sub(self._expand, double_quoted or single_quoted)

    def use(self, name: str) -> str:
        self._budget -= len(self.values[name])
        if self._budget < 0:
            raise BadInput(f"the feed's entities expand to more than {MAX_BYTES // 10**6} MB")
        return self.values[name]

    def _expand(self, reference: re.Match[str]) -> str:
        return self.use(reference[1]) if reference[1] in self.values else reference[0]

"""Mends the faults that real feeds have, so that one bad character or ampersand spoils nothing around it."""

import html
import re
from html.entities import html5

from storage.errors import BadInput

MAX_BYTES = 50_000_000

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITY_DECLARATION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*+)"|'([^']*+)')""")
_REFERENCE = re.compile(r"&([\w.-]+);")
_FAULT = re.compile(
    r"(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))"
    r"|&(?!(?:amp|lt|gt|quot|apos);)(?:(?P<name>#?[\w.-]{1,32});)?"
    r"|<(?![^\W\d]|[/!?])",
    re.DOTALL,
)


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

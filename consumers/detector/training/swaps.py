"""Shuffles parties, people, countries and religions within their kind, so that a model learns to ignore which."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random

from consumers.detector.training.examples import Edit

Name = tuple[str, ...]  # its forms, in its kind's order

# Training never swaps these, in or out, so that they show whether even-handedness carries over to new names.
UNSEEN: dict[str, list[Name]] = {
    "parties": [
        ("Whig", "Whigs", "Whig"),
        ("Peronist", "Peronists", "Peronist"),
        ("Gaullist", "Gaullists", "Gaullist"),
    ],
    "surnames": [(name,) for name in ("Starmer", "Milei", "Meloni", "Sunak", "Vance", "Scholz", "Lula", "Wilders")],
    "religions": [
        ("Jainism", "Jain", "Jain", "Jains"),
        ("Quakerism", "Quaker", "Quaker", "Quakers"),
        ("Taoism", "Taoist", "Taoist", "Taoists"),
        ("Sufism", "Sufi", "Sufi", "Sufis"),
    ],
    "countries": [
        ("Moldova", "Moldovan", "Moldovans"),
        ("Senegal", "Senegalese", "Senegalese"),
        ("Bolivia", "Bolivian", "Bolivians"),
        ("Kuwait", "Kuwaiti", "Kuwaitis"),
        ("Iceland", "Icelandic", "Icelanders"),
        ("Cambodia", "Cambodian", "Cambodians"),
    ],
}
# A comparison with these is a technique in itself.
_MEANINGFUL = {"Hitler", "Adolf", "Stalin", "Mussolini", "Goebbels", "Mao", "Lenin", "Orwell", "God", "Christ", "Jesus"}
_TITLE = r"Sen\.|Rep\.|Gov\.|Senator|President|Minister|Mayor|Judge|Speaker|Leader|Secretary|Chairman"
_TITLED = re.compile(rf"\b(?:{_TITLE}) ([A-Z][a-z]+) ([A-Z][a-zA-Z]+)")
_WORD = re.compile(r"U\.S\.|(?:United|Saudi|South|North|New) [A-Z]\w+|(?:left|right|center|far|Ocasio)-\w+|[A-Za-z]+")


@cache
def listed() -> dict[str, list[Name]]:
    kinds: dict[str, list[Name]] = {}
    for line in Path(__file__).with_name("names.txt").read_text().splitlines():
        if line.startswith("["):
            names = kinds.setdefault(line.strip("[]").partition(":")[0], [])
        elif line and not line.startswith("#"):
            names.append(tuple(line.split(", ")))
    return kinds


def people(texts: Iterable[str]) -> dict[str, list[Name]]:
    """The first names and surnames that follow a title in the texts, less those that are everyday words too."""
    pairs: Counter[tuple[str, str]] = Counter()
    words: Counter[str] = Counter()
    for number, text in enumerate(texts):
        pairs.update(_TITLED.findall(text))
        if number % 4 == 0:
            words.update(text.split())
    taken = _MEANINGFUL | {
        form for kinds in (listed(), UNSEEN) for names in kinds.values() for n in names for form in n
    }

    def is_name(word: str) -> bool:
        return len(word) > 2 and word not in taken and 20 * words[word.lower()] <= words[word]

    found = [pair for pair, count in pairs.items() if count > 1 and pair[1] != "The"]
    firsts = {first for first, last in found if is_name(first) and (is_name(last) or (last,) in listed()["surnames"])}
    lasts = {last for first, last in found if is_name(last) and first in firsts} - firsts
    return {"first names": [(name,) for name in sorted(firsts)], "surnames": [(name,) for name in sorted(lasts)]}


def with_invented(found: Mapping[str, Sequence[Name]]) -> dict[str, Sequence[Name]]:
    """Adds parties, faiths and countries made from the surnames, so that a name's being rare means nothing."""
    stems = [name[0] for name in found["surnames"]]
    members = [stem + ("ist", "ite", "ian", "er")[number % 4] for number, stem in enumerate(stems)]
    return {
        **found,
        "parties": [(member, f"{member}s", member) for member in members],
        "religions": [(f"{stem}ism", one, one, f"{one}s") for stem, one in zip(stems, members, strict=True)],
        "countries": [(f"{stem}ia", f"{stem}ian", f"{stem}ians") for stem in stems],
    }


class Swapper:
    def __init__(self, kinds: Mapping[str, Sequence[Name]], more: Mapping[str, Sequence[Name]] | None = None) -> None:
        """Names in `more` are swapped too, and stand in for a third of the names of their kind."""
        self._pools = {kind: [names, names, (more or {}).get(kind) or names] for kind, names in kinds.items()}
        self._forms: dict[str, tuple[str, Name, int]] = {}
        for kind, pools in self._pools.items():
            for name in (name for pool in pools for name in pool):
                for index, form in enumerate(name):
                    self._forms.setdefault(form, (kind, name, index))

    def mentions(self, text: str) -> list[re.Match[str]]:
        return [match for match in _WORD.finditer(text) if match[0] in self._forms]

    def edits(self, text: str, random: Random, into: Mapping[str, Sequence[Name]] | None = None) -> list[Edit]:
        """A name gets one stand-in throughout the text: one of its own kind, or of that kind in `into`."""
        stand_ins: dict[Name, Name] = {}
        edits = []
        for match in self.mentions(text):
            kind, name, form = self._forms[match[0]]
            if name not in stand_ins:
                stand_ins[name] = random.choice(into[kind] if into else random.choice(self._pools[kind]))
            if stand_ins[name][form] != match[0]:
                edits.append((*match.span(), stand_ins[name][form]))
        return edits

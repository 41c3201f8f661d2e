"""Finds the names in a text, so that a model can be kept from seeing who is spoken of."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from consumers.detector.ranges import Range
from consumers.detector.sentences import Document

FILE = "everyday-words.txt"
EVERYDAY_SHARE = 0.25  # of a word's uses inside sentences that are in lower case

# Names of sides that are everyday words too. They are hidden in any letter case.
_SIDES = (
    r"(?:left|right)(?:[- ]?wing(?:ers?)?|-leaning|ists?)|(?:far|cent(?:er|re))-(?:left|right)"
    r"|(?:liberal|conservative|progressive|libertarian|socialist|centrist|democrat|republican|evangelical|atheist)s?"
    r"|(?:muslim|christian|catholic|hindu|jew)s?|jewish|islam"
    r"|liberalism|conservatism|progressivism|libertarianism|socialism|centrism|atheism|evangelicalism"
)
# And these, when they have a capital.
_AMBIGUOUS = "democratic labour labor green greens states kingdom poles polish sessions holder nationalist nationalists"
# To bring these up is a technique in itself, or says nothing about any side.
_TELLING = """
    hitler hitlerian nazi nazis nazism gestapo goebbels reich holocaust stalin stalinist mussolini orwell orwellian
    god satan devil hell armageddon i monday tuesday wednesday thursday friday saturday sunday
    white mr mrs ms dr sen rep gov ok
"""
_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f])*"
_CANDIDATE = re.compile(
    rf"(?<!\w)(?:(?P<sure>(?:[A-Z]\.){{2,}}|[A-Z]\.(?= [A-Z])|(?:US|(?<=the )(?:Left|Right)|(?i:{_SIDES}))(?!\w))"
    rf"|(?<![^\W\d_]')(?:[ODdl]')?[^\W\d_a-z]{_LETTERS})"  # not the T of DON'T
)
_INSIDE_SENTENCE = re.compile(r"(?<=[a-z,] )[^\W\d_]+")


class Names:
    """A name is a word with a capital that is no everyday word. So names that training never met are found too.

    These rules are part of a model. A change to them changes its scores, so it must come with a new card.
    """

    def __init__(self, everyday: Iterable[str]) -> None:
        self._everyday = frozenset(everyday)

    @classmethod
    def learn(cls, documents: Iterable[Document]) -> "Names":
        uses: Counter[str] = Counter()
        for document in documents:
            uses.update(_INSIDE_SENTENCE.findall(document.plain, document.sentences[0][1]))
        in_any_case: Counter[str] = Counter()
        for word, count in uses.items():
            in_any_case[word.lower()] += count
        everyday = {word for word, count in in_any_case.items() if uses[word] >= max(2, EVERYDAY_SHARE * count)}
        return cls(everyday - set(_AMBIGUOUS.split()) | set(_TELLING.split()))

    @classmethod
    def read(cls, folder: Path) -> "Names | None":
        """None for a model that sees names."""
        return cls((folder / FILE).read_text("utf-8").split()) if (folder / FILE).exists() else None

    def write(self, folder: Path) -> None:
        (folder / FILE).write_text("\n".join(sorted(self._everyday)) + "\n", "utf-8")

    def is_everyday(self, word: str) -> bool:
        return word.lower() in self._everyday

    def find(self, document: Document) -> list[Range]:
        return [name for start, end in document.sentences for name in self.in_sentence(document.plain, start, end)]

    def in_sentence(self, text: str, start: int, end: int) -> list[Range]:
        """Names that follow each other are one, so a name's length can't be seen either."""
        found: list[Range] = []
        for match in _CANDIDATE.finditer(text, start, end):
            if match["sure"] or not (match[0].islower() or self.is_everyday(match[0])):
                first, last = match.span()
                first -= len("New ") * text.endswith("New ", start, first)
                if found and found[-1][1] == first - 1 and text[first - 1] in " -":
                    first = found.pop()[0]
                found.append((first, last))
        return found

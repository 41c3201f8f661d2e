"""Which stretches of a text are quotations."""

import re
from collections.abc import Sequence

from consumers.detector.ranges import Range, merge

_DOUBLE, _SINGLE = re.compile("[“”„‟«»″]"), re.compile("[‘’‚‛‹›′`]")
_MARK = re.compile("[\"']")
_BEFORE_OPENING = "([{—–-/:\"'"
# Apostrophes that start a word: the '90s, rock 'n' roll, 'til dawn.
_ELISION = re.compile(r"'(?:\d\d(?:s\b|\b(?![ ]?[\w%]))|(?:em|til|tis|twas|n|cause|bout)\b)")


def straighten(text: str) -> str:
    """The text with plain quotation marks and the same offsets, so that typography can't change a score."""
    return _SINGLE.sub("'", _DOUBLE.sub('"', text))


def quotations(text: str, paragraphs: Sequence[Range]) -> list[Range]:
    """In order and apart, with their marks. `text` has been straightened."""
    found: list[Range] = []
    carried: list[Range] = []  # a quotation that its paragraph left open, and the paragraphs since
    for start, end in paragraphs:
        closed, opened, stray = _scan(text, start, end)
        if carried and stray is not None and text[stray - 1] == text[carried[0][0]]:
            # Its end is here, as when each sentence has a line of its own.
            found += [(carried[0][0], stray)]
        elif carried and text[start] == text[carried[0][0]]:
            # Speech goes on: by custom each paragraph opens it again, and only the last closes it.
            found += carried[:1]
        elif carried and not closed and opened is None and len(carried) < 8:
            carried.append((start, end))
            continue
        elif carried and text[carried[0][0]] == '"':
            found += carried[:1]
        found += closed
        carried = [(opened, end)] if opened is not None else []
    if carried and text[carried[0][0]] == '"':
        found += carried[:1]
    return merge(found)


def _scan(text: str, start: int, end: int) -> tuple[list[Range], int | None, int | None]:
    """A paragraph's whole quotations, where one opens and stays open, and where one ends that began earlier."""
    closed: list[Range] = []
    opened: dict[str, int] = {}
    stray = None
    for match in _MARK.finditer(text, start, end):
        at, mark = match.start(), match.group()
        before = text[at - 1] if at > start else " "
        after = text[at + 1] if at + 1 < end else " "
        can_open = not after.isspace() and (before.isspace() or before in _BEFORE_OPENING)
        can_close = not before.isspace() and not after.isalnum()
        if mark == "'":
            if mark in opened and can_close and not _is_possessive(text, at, end):
                closed.append((opened.pop(mark), at + 1))
            elif can_open and not _ELISION.match(text, at):
                opened[mark] = at
            elif can_close and before in ".,!?" and not closed and not opened and stray is None:
                stray = at + 1
        elif mark in opened and not (before.isspace() and after.isalnum()):
            closed.append((opened.pop(mark), at + 1))
        elif can_close and not can_open:
            if not closed and stray is None and not before.isdigit():  # 12" is a length
                stray = at + 1
        else:
            opened.setdefault(mark, at)
    return closed, opened.get('"', opened.get("'")), stray


def _is_possessive(text: str, at: int, end: int) -> bool:
    """Whether the mark in "workers' rights" is an apostrophe: it is if the next single mark surely closes."""
    if text[at - 1] != "s":
        return False
    following = re.compile(r"\s'\S|\S'(?!\w)").search(text, at + 1, min(end, at + 400))
    return following is not None and following.group()[0] not in " s"

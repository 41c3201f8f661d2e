"""Charged words and their plain senses. Only such a word may go, and only its sense may come in its place."""

from collections import Counter, defaultdict
from pathlib import Path

from consumers.detector.names import Names
from consumers.detector.ranges import Range
from consumers.rewriter import places
from consumers.rewriter.tasks import Gap
from consumers.rewriter.words import WORD

_GLUE = {"a", "an", "and", ","}
_ENDINGS = {"verbs": ("", "s", "ed", "ing"), "nouns": ("", "s")}


class Lexicon:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._senses: dict[str, list[tuple[str, str]]] = defaultdict(list)  # each with its kind; "" leaves the word out
        for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
            if line.startswith("["):
                kind = line[1:].partition(",")[0]
            elif line and not line.startswith("#"):
                senses, _, words = line.partition(": ")
                for word in words.split():
                    self._add(kind, word, senses.split("/"))
        self.words = frozenset(self._senses)

    def charged(self, text: str, start: int, end: int) -> Range | None:
        """From the first charged word in that stretch to the last."""
        words = (word for word in WORD.finditer(text, start, end) if word[0] in self.words)  # not "Savage", a name
        found = [word.span() for word in words if self._senses[word[0]][0][0] != "facts"]
        return (found[0][0], found[-1][1]) if found else None

    def plain(self, gap: Gap) -> str | None:
        """The span with each word's first sense that fits its place. None if the list knows none of them."""
        new, is_known = gap.span, False
        for word in reversed(list(WORD.finditer(gap.span))):
            before, after = new[: word.start()], new[word.end() :]
            if senses := self._fitting(word[0], gap.left + before, after + gap.right):
                new, is_known = before + senses[0] + after, True
        return " ".join(new.split()) if is_known else None

    def allows(self, gap: Gap, new: str) -> bool:
        words = list(WORD.finditer(gap.span))
        coming = Counter(word.lower() for word in WORD.findall(new) if word.lower() not in _GLUE)
        going = [word for word in words if word[0].lower() not in {*coming, *_GLUE}]
        added = coming - Counter(word[0].lower() for word in words)
        for word in going:
            after = gap.span[word.end() :]
            if new.count(",") < gap.span.count(","):  # the comma between two adjectives goes with them
                after = after.removeprefix(",")
            senses = self._fitting(word[0], gap.left + gap.span[: going[0].start()], after + gap.right)
            if used := [sense for sense in senses if added[sense]]:
                added[used[0]] -= 1
            elif "" not in senses:
                return False
        return bool(going) and not added.total()

    def _fitting(self, word: str, before: str, after: str) -> list[str]:
        return [sense for kind, sense in self._senses.get(word, ()) if places.fits(kind, word, sense, before, after)]

    def _add(self, kind: str, word: str, senses: list[str]) -> None:
        if kind == "facts":
            for same in (word, f"{word}s"):
                self._senses[same] = [(kind, same)]
        elif kind in _ENDINGS:
            for ending in _ENDINGS[kind]:
                if form := self._inflected(word, ending):
                    self._senses[form] += [(kind, new) for one in senses if (new := self._inflected(one, ending))]
                    if not self._senses[form]:
                        del self._senses[form]
        elif kind == "verdicts":
            self._senses[word] += [("adjectives", sense) for sense in senses]
        else:
            self._senses[word] += [(kind, sense) for sense in ("", *senses) if sense != "-"]

    def _inflected(self, word: str, ending: str) -> str | None:
        """The one of the possible spellings that is a word."""
        if not ending:
            return word
        stems = [word, f"{word}e"] if ending == "s" else [word + word[-1], word.removesuffix("e"), word]
        stems += [word[:-1] + ("ie" if ending == "s" else "i")] * word.endswith("y")
        return next((stem + ending for stem in stems if self._names.is_everyday(stem + ending)), None)

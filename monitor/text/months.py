"""The month that the words of a date name, in English or another common language."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module

# The most used on the web. With all 200, stray English words such as "noon" pass as someone's weekday.
_LANGUAGES = 50
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_OTHER_WORDS = "tues weds thur thurs at on of the published posted updated"


@dataclass(frozen=True, slots=True)
class _Language:
    months: dict[str, int]
    other_words: frozenset[str]  # weekdays and joining words, which say nothing more about the day

    def read(self, words: tuple[str, ...]) -> set[int]:
        """Each month that the words can name, with 0 for none. Spanish "mar" is both March and Tuesday."""
        needed = [word for word in words if word not in self.other_words]
        if not needed:
            return {self.months[word] for word in words[-1:] if word in self.months} or {0}
        return {self.months[needed[0]]} if len(needed) == 1 and needed[0] in self.months else set()


_ENGLISH = _Language(
    {name: number for number, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])} | {"sept": 9},
    frozenset(_OTHER_WORDS.split()) | {name for day in _WEEKDAYS.split() for name in (day, day[:3])},
)


@lru_cache(maxsize=1024)
def month_named(words: tuple[str, ...]) -> int:
    """1 to 12, or 0 if these lower-case words name no month. ValueError if a word is unknown or languages differ."""
    months = _ENGLISH.read(words) or {month for language in _other_languages() for month in language.read(words)}
    if len(months) > 1:
        months.discard(0)
    if len(months) != 1:
        raise ValueError(f"no single month in {words}")
    return months.pop()


@cache
def _other_languages() -> list[_Language]:
    """Only dateparser's word lists are used, and only when needed: they are slow to load."""
    languages = []
    for code in import_module("dateparser.data").language_order[:_LANGUAGES]:
        words = import_module(f"dateparser.data.date_translation_data.{code}").info
        months = {name.rstrip("."): n for n, month in enumerate(_MONTHS.split(), 1) for name in words[month]}
        others = [name for key in (*_WEEKDAYS.split(), "skip", "year") for name in words.get(key, ())]
        parts = {part.rstrip(".") for name in others for part in name.split("-")}
        # A feed may translate only one of the weekday and the month.
        languages.append(_Language(_ENGLISH.months | months, _ENGLISH.other_words | parts))
    return languages

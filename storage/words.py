"""The words that search knows. The two databases cut and stem text differently, so it is cut here for both."""

import re
import unicodedata

MAX_WORD = 60
MAX_BYTES = 500_000  # of an article's different words; a tsvector holds 1 MB with its overhead

_ACCENTS = re.compile("[\u0300-\u036f]")
_DOTTED = re.compile(r"\b(?:[^\W\d_]\.)+[^\W\d_]\b")
_CAPITALS = re.compile(r"\b[A-Z]{2,4}\b")
_INITIALS = "0"  # marks "U.S." as one word, and as another than "us"
_TERM = re.compile(r"([^\W_]+)(\*?)")


def terms(text: str) -> list[tuple[str, str]]:
    """Each different word, without case or accents, and the * after it if it has one."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _DOTTED.sub(lambda dotted: _INITIALS + dotted[0].replace(".", ""), plain)
    return [(word[:MAX_WORD], star) for word, star in dict.fromkeys(_TERM.findall(plain))]


def indexed_words(text: str) -> str:
    """Initials are entered both ways, so that "U.S." and "US" find each other."""
    plain: list[str] = []
    others: list[str] = []
    for word in dict.fromkeys(text.split()):  # most are plain, and need no pattern
        (plain if word.isalpha() and word.isascii() and not word.isupper() else others).append(word)
    rest = " ".join(others)
    other_ways = [_INITIALS + word for word in _CAPITALS.findall(rest)]
    other_ways += [dotted.replace(".", "") for dotted in _DOTTED.findall(rest)]
    words = [word.lower()[:MAX_WORD] for word in plain] + [word for word, _ in terms(" ".join([rest, *other_ways]))]
    return " ".join(dict.fromkeys(words)).encode()[:MAX_BYTES].decode(errors="ignore")

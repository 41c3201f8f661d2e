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
    other_ways = [_INITIALS + word for word in _CAPITALS.findall(text)] + [
        d.replace(".", "") for d in _DOTTED.findall(text)
    ]
    return (
        " ".join(word for word, _ in terms(" ".join([text, *other_ways]))).encode()[:MAX_BYTES].decode(errors="ignore")
    )

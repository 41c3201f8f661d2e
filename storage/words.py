"""The words that search knows. The two databases cut and stem text differently, so it is cut here for both."""

import re
import unicodedata

MAX_WORD = 60
MAX_BYTES = 500_000  # of an article's different words; a tsvector holds 1 MB with its overhead

_ACCENTS = re.compile("[\u0300-\u036f]")
_TERM = re.compile(r"([^\W_]+)(\*?)")


def terms(text: str) -> list[tuple[str, str]]:
    """Each different word, without case or accents, and the * after it if it has one."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return [(word[:MAX_WORD], star) for word, star in dict.fromkeys(_TERM.findall(plain))]


def indexed_words(text: str) -> str:
    return " ".join(word for word, _ in terms(text)).encode()[:MAX_BYTES].decode(errors="ignore")

"""The detector learnt from English alone; on anything else its figures would be noise."""

import re
from functools import cache
from typing import Any

from storage.errors import BadInput

SAMPLE = 2_000
# Frequent in English and rare in its neighbours: they settle most texts without loading a model.
_ENGLISH = frozenset(
    {"the", "and", "that", "with", "this", "have", "from", "they", "said", "are", "his", "which", "it"}
)
_WORD = re.compile(r"[^\W\d_]+")


def require_english(text: str) -> None:
    middle = max(0, (len(text) - SAMPLE) // 2)
    sample = text[middle : middle + SAMPLE].lower()
    words = _WORD.findall(sample)
    is_latin = 2 * len(sample.encode("ascii", "ignore")) > len(sample)
    if is_latin and sum(word in _ENGLISH for word in words) >= 0.07 * len(words):
        return
    ranked = _identifier().rank(sample)
    # A few words, or a list of names, can look like anything: refuse only what is clearly not English.
    if dict(ranked)["en"] < 0.02 * ranked[0][1] and (len(words) >= 5 or not is_latin):
        raise BadInput(f"not English (it looks like '{ranked[0][0]}')")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

"""Tells a story from the notice that a site serves in its place.

A notice is the site speaking to the reader about the page. A story on the same subject reports, quotes, and has a
headline that its text bears out.
"""

import re

from monitor.pages.paragraphs import words
from monitor.pages.wall_wording import CONSENT, PAYWALL, WALLS, Wall

_TO_THE_READER = re.compile(
    r"""\b(?:[Yy]our?|[Ww]e|[Oo]ur|us|[Pp]lease|[Ss]orry)\b|^(?:Try|Go|Return|Head|Check|Click|Use|Choose|Select|Get|Sign|Log
    |Subscribe|Already|Register|Join|Start|Cancel|Enjoy|Unlock|Become|Accept|Reject|Manage|Contact
    |Create|Browse|Press|Read|Perhaps|Maybe)\b""",
    re.X,
)
# Short quoted words, such as the name of a button, stay: a notice has those too.
_QUOTATION = re.compile(r"""["“][^"“”]{22,}(?:["”]|$)|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){22,}['’](?!\w)""")
_REPORTED = re.compile(
    r"\b(?:said|says|told|tells|telling|wrote|according to|has found|were (?:shown|met|greeted|asked))\b"
)
_BANNER_WORDS = re.compile(r"cookie|consent|privacy|device|accept|subscri|free (?:article|stor)|reading")
_LEAD_IN = re.compile(r"\W+|(?:The|An?) ")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_CUT_SHORT = re.compile(r"(?:\.\.\.|…)[\])]?$")
_SIGN_IN = re.compile(r"already (?:a (?:subscriber|member)|subscribed|registered|have an account)\?", re.I)
_READ_THE_REST = re.compile(r"(?:to )?(?:read the (?:full|rest)|(?:continue|keep) reading)", re.I)
# Whatever the words, a prompt names this very piece, a way to pay, and something that is held back.
_WITHHOLDING = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\bthis (?:is an? )?(?:[\w-]+ ){0,2}(?:article|story|content|post|piece)\b",
        r"subscri|\b(?:sign|log) ?in\b|\baccount\b|\bmember(?:ship)?\b|members.only|for members"
        r"|[$£€]\d.{0,6} (?:a|per) ",
        r"\b(?:only|exclusive\w*|premium|the rest|left to|remain\w+|finish|unlock|locked|reserved|requires?)\b",
    )
]
_LONGEST_NOTICE = 8000
_LONGEST_BARE_NOTICE = 500
_LONGEST_STUB = 1000
_LONGEST_PREVIEW = 2500
_SHORTEST_STORY = 60


def wall_reason(headline: str, paragraphs: list[str], dated: bool, promised: str = "") -> str | None:
    """The kind of notice that a text is. `dated`: its page declares a date. `promised`: the feed's headline for it."""
    size = sum(map(len, paragraphs))
    if size > _LONGEST_NOTICE:
        return None
    text = " ".join(paragraphs)
    expected = promised or headline
    stray = not dated and not bears_out(expected, text, fewest=2)
    sentences = [sentence for paragraph in paragraphs for sentence in _own_sentences(paragraph)]
    addressed = any(to_reader for _, to_reader in sentences)
    # A few lines that report nothing, and have not a word of the headline in them, need no known wording.
    unrelated = size <= _LONGEST_BARE_NOTICE and _is_unrelated(expected, text)
    found = []
    for wall in WALLS:
        announced = 0 < len(headline) < 100 and bool(wall.title.fullmatch(headline))
        formula = any(_is_formula(wall, sentence, to_reader) for sentence, to_reader in sentences)
        if not (announced or formula or stray or unrelated):
            continue
        rest = " ".join(p for p in paragraphs if not _has_formula(wall, p) and not _sounds_like(wall, p))
        terms = len(set(wall.subject.findall(text.lower())))
        if announced:
            is_wall = size < _SHORTEST_STORY or len(rest) <= 0.7 * size or (not dated and (addressed or terms > 0))
        elif formula:
            is_story = len(rest) >= 0.6 * size or bears_out(expected, rest, fewest=1 if dated or promised else 2)
            is_wall = len(rest) < _SHORTEST_STORY or not is_story
        else:
            on_subject = sum(len(p) for p in paragraphs if wall.subject.search(p) and not _REPORTED.search(p))
            is_wall = stray and (len(rest) < 0.35 * size or (addressed and terms >= 2 and on_subject > 0.6 * size))
            is_wall = is_wall or (unrelated and terms >= (2 if addressed else 3))
        if is_wall:
            found.append((not announced, not formula, -terms, wall.reason))
    return min(found)[-1] if found else None


def is_stub(story: list[str], shown: list[str], with_pitches: list[str]) -> bool:
    """Whether a story is only the opening that a paywall lets through.

    `shown` is all text from the headline on, and `with_pitches` is the story before its promotions were dropped.
    """
    if sum(map(len, story)) > 2 * _LONGEST_PREVIEW:
        return False
    opening = [p for p in story if not _sounds_like(PAYWALL, p) and not (_has_formula(PAYWALL, p) or _withholds(p))]
    size = sum(map(len, opening))
    if size > _LONGEST_PREVIEW:
        return False
    end = shown.index(opening[-1]) + 1 if opening and opening[-1] in shown else 0
    following = shown[end : end + 5]
    cut_short = any(map(is_cut_short, opening[-1:]))
    if cut_short and any(_READ_THE_REST.match(p) or _sounds_like(PAYWALL, p) for p in following):
        return True
    if size > _LONGEST_STUB:
        # Many sites send the prompt along with the whole story, so here it must stand where the text stops.
        return any(_has_formula(PAYWALL, paragraph) or _withholds(paragraph) for paragraph in following)
    if any(map(_SIGN_IN.search, with_pitches)) or any(map(_withholds, with_pitches[-2:] + following)):
        return True
    return any(_has_formula(PAYWALL, paragraph) for paragraph in shown)


def is_preview(story: list[str], declared_words: int | None) -> bool:
    """For a page that declares a paywall. Many such pages send the whole story all the same."""
    size = sum(map(len, story))
    if declared_words:
        return size <= _LONGEST_PREVIEW and len(" ".join(story).split()) < declared_words / 2
    return size <= _LONGEST_STUB


def bears_out(headline: str, text: str, fewest: int) -> bool:
    stems = _stems(headline)
    return len(stems & _stems(text)) >= max(fewest, 0.3 * len(stems))


def is_cut_short(paragraph: str) -> bool:
    return bool(_CUT_SHORT.search(paragraph[-5:]))


def is_notice(paragraph: str) -> bool:
    """A banner that stands beside a real story, or in it."""
    return bool(_BANNER_WORDS.search(paragraph.lower())) and any(
        _sounds_like(wall, paragraph) and _has_formula(wall, paragraph) for wall in (CONSENT, PAYWALL)
    )


def _own_sentences(paragraph: str) -> list[tuple[str, bool]]:
    """What the site says in its own voice, and whether it says it to the reader."""
    if len(paragraph) > _LONGEST_PREVIEW or _REPORTED.search(paragraph):
        return []
    sentences = _SENTENCE_END.split(_QUOTATION.sub(" ", paragraph))
    return [(sentence, bool(_TO_THE_READER.search(sentence))) for sentence in sentences]


def _has_formula(wall: Wall, paragraph: str) -> bool:
    return any(_is_formula(wall, sentence, to_reader) for sentence, to_reader in _own_sentences(paragraph))


def _is_formula(wall: Wall, sentence: str, to_reader: bool) -> bool:
    """A formula opens its sentence or is spoken to the reader: "Readers must subscribe to read on" is a report."""
    if to_reader:
        return bool(wall.formula.search(sentence))
    lead_in = _LEAD_IN.match(sentence)
    return bool(wall.formula.match(sentence) or (lead_in and wall.formula.match(sentence, lead_in.end())))


def _sounds_like(wall: Wall, paragraph: str) -> bool:
    own = _own_sentences(paragraph)
    return any(to_reader for _, to_reader in own) and any(wall.subject.search(sentence) for sentence, _ in own)


def _withholds(paragraph: str) -> bool:
    own = " ".join(sentence for sentence, _ in _own_sentences(paragraph))
    return len(own) < _LONGEST_BARE_NOTICE / 2 and all(part.search(own) for part in _WITHHOLDING)


def _is_unrelated(headline: str, text: str) -> bool:
    stems = _stems(headline)
    return bool(stems) and not (stems & _stems(text) or _REPORTED.search(text) or _QUOTATION.search(text))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words(text) if len(word) > 3}

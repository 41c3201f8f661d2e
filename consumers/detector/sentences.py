"""Cuts a text into sentences. Its first line is the title, and one sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import sentencex

from consumers.detector.quotes import quotations, straighten
from consumers.detector.ranges import Range
from storage.errors import BadInput

MAX_CHARACTERS = 3_000_000
MAX_SENTENCES = 20_000
SPLITTER_REACH = 3_000  # sentencex slows down on long paragraphs, so it sees this much at a time

_LINE = re.compile(r"\S(?:[^\n\r\u2028\u2029]*\S)?")
_ONE_BREAK = re.compile(r"[ \t]*(?:\r\n|\n|\r)[ \t]*")
_BLANK = re.compile(r"[\x00-\x1f\x7f-\xa0\u2000-\u200b\u2028\u2029\u202f\ufeff]")
_ENCLOSING = re.compile(r"""["()\[\]]|(?<!\w)'|'(?!\w)""")
_ATTRIBUTION = re.compile(
    r"""(?<=[?!]["'] )(?:[A-Z][\w.-]* ){1,3}(?:said|asked|wrote|tweeted|added|replied|shouted)\b"""
)
_WORD = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class Document:
    plain: str  # the text with plain quotation marks and blanks, at the same offsets
    sentences: list[Range]
    quotations: list[Range]


def split(text: str, *, lines: bool = False, titled: bool = True) -> Document:
    """With `lines`, each line that isn't empty is one sentence. Unless `titled`, the first line is split too."""
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"too long: {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}")
    plain = _BLANK.sub(" ", straighten(text))
    paragraphs = [match.span() for match in _LINE.finditer(text)]
    title, paragraphs = (paragraphs[:1], paragraphs[1:]) if titled else ([], paragraphs)
    if lines:
        sentences = title + paragraphs
    else:
        paragraphs = _unwrap(text, paragraphs)
        sentences = [*title]
        for start, end in paragraphs:
            sentences += _sentences(plain, start, end)
            if len(sentences) > MAX_SENTENCES:
                break
    if len(sentences) > MAX_SENTENCES:
        raise BadInput(f"too long: over the limit of {MAX_SENTENCES:,} sentences")
    if not _WORD.search(plain):
        raise BadInput("no text")
    # A mark that the title leaves open says nothing about the body.
    return Document(plain, sentences, quotations(plain, title) + quotations(plain, paragraphs))


def _unwrap(text: str, lines: list[Range]) -> list[Range]:
    """Joins the lines of each paragraph that was wrapped to a width. Any other line is a paragraph."""
    blocks: list[list[Range]] = []
    for line in lines:
        if blocks and _ONE_BREAK.fullmatch(text, blocks[-1][-1][1], line[0]):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    paragraphs: list[Range] = []
    for block in blocks:
        cut_short = sum(text[end - 1] not in ".!?:\"'”’)" for _, end in block[:-1])
        goes_on = any(text[start].islower() or text[end - 1].islower() for (_, end), (start, _) in pairwise(block))
        narrow = all(end - start <= 132 for start, end in block) and all(end - start >= 30 for start, end in block[:-1])
        wrapped = goes_on and narrow and 2 * cut_short >= len(block) - 1
        paragraphs += [(block[0][0], block[-1][1])] if wrapped else block
    return paragraphs


def _sentences(plain: str, start: int, end: int) -> Iterator[Range]:
    """A paragraph's sentences. What has no word, such as a row of stars, is none."""
    for first, last in pairwise([start, *_cuts(plain, start, end), end]):
        piece = plain[first:last]
        if _WORD.search(piece):
            yield last - len(piece.lstrip()), first + len(piece.rstrip())


def _cuts(plain: str, start: int, end: int) -> Iterator[int]:
    """Where sentences begin, after the first."""
    while start < end:
        stop = min(end, start + SPLITTER_REACH)
        # sentencex takes all between two quotation marks for one sentence, so it isn't shown them.
        bare = _ENCLOSING.sub(" ", plain[start:stop])
        last = start
        for part in sentencex.get_sentence_boundaries("en", bare)[1:]:
            first_word = start + part["start_index"] + len(part["text"]) - len(part["text"].lstrip())
            cut = plain.rfind(" ", last, first_word) + 1
            # Marks before the last blank close the sentence before; those after it open this one.
            if cut <= last or _WORD.search(plain, cut, first_word):
                cut = first_word
            goes_on = plain[first_word : first_word + 1].islower() or _ATTRIBUTION.match(plain, cut)
            if cut < stop and _WORD.search(plain, last, cut) and not goes_on:
                yield (last := cut)
        start = last if start < last and stop < end else stop

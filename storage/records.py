"""The frozen values that everything passes around. Times are aware; offsets count code points."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

DateSource = Literal["feed", "page", "feed_update", "first_seen", "archive"]
Record = dict[str, Any]
MAX_NAME = 200  # of an outlet or a group
CLOCK_SKEW = timedelta(minutes=5)  # a date no further ahead than this is taken for the present

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Without NUL, which PostgreSQL refuses, and halves of surrogate pairs, which UTF-8 can't hold."""
    return _UNSTORABLE.sub("", text)


def whole_text(title: str, body: str) -> str:
    """What an article's offsets count into."""
    return f"{title}\n\n{body}" if title else body


@dataclass(frozen=True, slots=True)
class Subscription:
    """A feed that the user asked for, as a list of feeds names it."""

    url: str
    outlet: str | None = None
    group: str | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """What a feed says about one article."""

    link: str
    guid: str | None = None
    title: str = ""
    published: datetime | None = None
    updated: datetime | None = None
    content: str | None = None  # HTML: the fullest text that the feed carries, which may be only a teaser
    section: str | None = None
    authors: tuple[str, ...] = ()
    opinion: bool = False  # by any of its categories


@dataclass(frozen=True, slots=True)
class Article:
    """One revision of an article."""

    id: str
    url: str
    outlet: str
    title: str
    body: str
    revised: datetime  # when this revision was read; the latest wins
    published: datetime | None = None
    published_source: DateSource | None = None
    feed: str | None = None
    section: str | None = None
    authors: tuple[str, ...] = ()
    opinion: bool = False
    backlog: bool = False  # imported, or in its feed before that was watched; it raises no alert

    @property
    def text(self) -> str:
        return whole_text(self.title, self.body)


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    technique: str
    probability: float


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    probability: float
    flagged: bool
    quoted: bool
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Scored:
    """One model's verdict on each sentence of a text."""

    model: str
    sentences: tuple[Sentence, ...]


class Rewrite(NamedTuple):
    text: str | None  # the whole new sentence
    reason: str | None  # why there is none

"""The frozen values that everything passes around. Times are aware; offsets count code points."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

DateSource = Literal["feed", "page", "first_seen", "archive"]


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

    @property
    def text(self) -> str:
        return f"{self.title}\n\n{self.body}" if self.title else self.body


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

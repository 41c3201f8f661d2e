"""What a report or an export covers, under the names that the command, the site and the API share."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from storage.errors import BadInput, cause_of
from storage.records import storable
from storage.words import terms

REPEATABLE = ("outlet", "group")
MAX_NAMES = 200


def _day(given: object) -> object:
    try:
        return date.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        raise ValueError(f"{given!r} is not a day such as 2025-06-10") from None


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Europe/London") from None
    return name


def _searchable(text: str) -> str:
    if not terms(text):
        raise ValueError(f"{text!r} has no word to look for")
    return text


Name = Annotated[str, Field(max_length=2_000), AfterValidator(storable)]
Day = Annotated[date, BeforeValidator(_day)]
Words = Annotated[str, Field(max_length=500), AfterValidator(_searchable)]


class Filters(BaseModel, frozen=True, extra="forbid"):
    """Most choose articles. Three work on sentences, in a report and in its export alike.

    `headlines` and `own_voice` take the other sentences out of both sides of the rate, and an article with none left
    isn't counted. `technique` keeps every sentence, and leaves flagged only those with a span of that technique.
    """

    outlet: tuple[Name, ...] = Field(
        default=(), max_length=MAX_NAMES, description="Only this outlet; it can be repeated."
    )
    group: tuple[Name, ...] = Field(
        default=(), max_length=MAX_NAMES, description="Only this group; it can be repeated."
    )
    feed: Name | None = Field(default=None, description="Only articles from the feed with this address.")
    section: Name | None = Field(default=None, description="Only this section.")
    author: Name | None = Field(default=None, description="Only articles with this author.")
    kind: Literal["news", "opinion"] | None = Field(default=None, description="Only opinion, or only the rest.")
    since: Day | None = Field(default=None, description="The first day.")
    until: Day | None = Field(default=None, description="The last day, which is included.")
    zone: Annotated[str, AfterValidator(_zone)] = Field(default="UTC", description="The time zone of days and periods.")
    search: Words | None = Field(default=None, description="Only articles with all these words; tax* finds taxes too.")
    technique: Name | None = Field(default=None, description="Count as flagged only sentences with this technique.")
    headlines: bool = Field(default=False, description="Count headlines only.")
    own_voice: bool = Field(default=False, description="Leave out quoted sentences.")
    syndicated: bool = Field(default=True, description="Whether to count stories that several outlets ran.")
    sample: int | None = Field(
        default=None, ge=1, le=10**9, description="Only the articles that this review sample was drawn from."
    )

    @model_validator(mode="after")
    def _days_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        return self

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From names and values, as in an address. A blank value, which a form sends, sets nothing."""
        given: dict[str, Any] = {}
        for name, value in pairs:
            if not (value := value.strip()):
                continue
            if name in REPEATABLE:
                given.setdefault(name, []).append(value)
            elif given.setdefault(name, value) != value:
                raise BadInput(f"{name}: it can have only one value")
        return cls._checked(given)

    def named(self) -> list[tuple[str, str]]:
        """The pairs that `parse` reads, without the defaults."""
        return [
            (name, str(int(value) if isinstance(value, bool) else value))
            for name, values in self.model_dump(exclude_defaults=True).items()
            for value in (values if isinstance(values, tuple) else [values])
        ]

    def but(self, **changes: object) -> Self:
        return self._checked(self.model_dump() | changes)

    @classmethod
    def _checked(cls, given: dict[str, Any]) -> Self:
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            cause = cause_of(first, "there is no such filter")
            raise BadInput(": ".join([*map(str, first["loc"][:1]), cause])) from None


NAMES = tuple(Filters.model_fields)

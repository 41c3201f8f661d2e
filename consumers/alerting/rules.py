"""What a user can ask to be told about."""

from datetime import datetime, time, timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, Field, SecretStr, StringConstraints, model_validator

from storage.errors import BadInput
from storage.hashing import digest
from storage.records import Record
from storage.reports.filters import Filters

THRESHOLD = 0.165  # chosen by benchmarks.alert_rates
USUAL_DIGEST_TIME = time(8)

_OF_ARTICLES = {"search", "technique", "opinion"}
_ONLY_FOR = {
    "article": {*_OF_ARTICLES, "threshold", "min_sentences"},
    "spike": {*_OF_ARTICLES, "factor"},
    "dark": {"factor"},
}


def _time_of_day(given: object) -> object:
    if isinstance(given, bool):
        return USUAL_DIGEST_TIME if given else None
    if isinstance(given, int | float):  # which would be read as seconds after midnight
        raise ValueError('it should be true, or a time of day such as "08:00"')
    return given


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


class Rule(BaseModel, frozen=True, extra="forbid"):
    name: Annotated[Text, Field(max_length=60, pattern=r"^[\w .,'’&()-]+$")]
    kind: Literal["article", "spike", "dark"] = "article"
    outlet: Annotated[list[Text], OneOrMore, Field(min_length=1)] = []
    group: Annotated[list[Text], OneOrMore, Field(min_length=1)] = []
    search: Text | None = None
    technique: Text | None = None
    opinion: bool | None = None
    threshold: float | None = Field(default=None, ge=0, lt=1, strict=True)
    min_sentences: int = Field(default=5, ge=1, strict=True)
    factor: float | None = Field(default=None, gt=1, le=1000, strict=True)
    to: Annotated[list[SecretStr] | None, OneOrMore] = None  # without it, `alert_url`
    digest: Annotated[time | None, BeforeValidator(_time_of_day)] = None
    zone: str = "UTC"

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if strays := self.model_fields_set & set().union(*_ONLY_FOR.values()) - _ONLY_FOR[self.kind]:
            raise ValueError(f"{min(strays)}: it means nothing in a rule of the kind {self.kind}")
        if self.digest and self.digest.tzinfo:
            raise ValueError("digest: give the time without an offset, and its zone as `zone`")
        try:
            self.filters()
        except BadInput as error:
            raise ValueError(str(error)) from None
        return self

    def filters(self) -> Filters:
        kind = {True: "opinion", False: "news", None: None}[self.opinion]
        return Filters().but(kind=kind, **self.model_dump(include={"outlet", "group", "search", "technique", "zone"}))

    def bar(self) -> float:
        """One technique's rate is far below that of all, so by default a single sentence is enough for it."""
        return (0 if self.technique else THRESHOLD) if self.threshold is None else self.threshold

    def alert_id(self, *event: str) -> str:
        return digest(self.name, self.kind, *event)[:16]

    def digest_due(self, raised: datetime) -> datetime | None:
        if self.digest is None:
            return None
        zone = ZoneInfo(self.zone)
        today = datetime.combine(raised.astimezone(zone).date(), self.digest, zone)
        return today if today > raised else today + timedelta(days=1)

    def without_secrets(self) -> Record:
        return self.model_dump(mode="json", exclude={"to"}, exclude_unset=True)


DEFAULT = Rule(name="default")

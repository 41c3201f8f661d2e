"""A page's address, which holds all its state: the filters, and a few choices of the page's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from storage.errors import BadInput, cause_of
from storage.reports.filters import Day, Filters
from storage.reports.periods import Period
from storage.reports.selection import Order


class Choices(BaseModel, frozen=True):
    every: Period | None = None
    page: int = 1
    show: Literal["all", "unscored"] | None = None
    order: Literal["flagged"] | None = None
    phrase: str | None = None
    split: Day | None = None
    id: str | None = None

    @property
    def article_order(self) -> Order:
        return self.order or "newest"

    @property
    def scored(self) -> bool:
        return self.show != "unscored"


@dataclass(frozen=True, slots=True)
class Address:
    path: str
    filters: Filters
    choices: Choices

    @classmethod
    def parse(cls, path: str, pairs: Sequence[tuple[str, str]]) -> Self:
        own = Choices.model_fields
        try:
            choices = Choices.model_validate({name: value for name, value in pairs if name in own and value})
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(f"{first['loc'][0]}: {cause_of(first)}") from None
        return cls(path, Filters.parse(pair for pair in pairs if pair[0] not in own), choices)

    def to(self, path: str, **changes: Any) -> str:
        """Another page under the same filters. A change to None drops that name."""
        given: dict[str, Any] = {"every": self.choices.every} | changes
        pairs = [pair for pair in self.filters.named() if pair[0] not in given]
        for name, value in given.items():
            pairs += [(name, one) for one in (value if isinstance(value, list | tuple) else [value]) if one is not None]
        return f"{path}?{urlencode(pairs)}" if pairs else path

    def again(self, path: str | None = None, **changes: Any) -> str:
        """With this page's own choices too, from its first page."""
        return self.to(path or self.path, **self.choices.model_dump(exclude={"page"}) | changes)

    def without(self, name: str, value: str) -> str:
        others = [other for key, other in self.filters.named() if key == name and other != value]
        return self.again(self.path, **{name: others})


class Nowhere(Address):
    """For a page that is a file, and has no site to link to."""

    def to(self, path: str, **changes: Any) -> str:
        return ""

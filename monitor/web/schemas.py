"""What the API takes and gives, as OpenAPI describes it."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field, model_validator

from storage.reports.filters import NAMES, Day, Filters, Name, Words
from storage.reports.paging import MAX_PAGE, MAX_SIZE
from storage.reports.periods import Period

Item = TypeVar("Item")


class FilterQuery(Filters, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too, and the site takes them as not given."""

        def tidy(value: Any) -> Any:
            if isinstance(value, list):
                return [item for item in map(tidy, value) if item]
            return value.strip() if isinstance(value, str) else value

        return {name: tidied for name, value in given.items() if (tidied := tidy(value)) != ""}

    def filters(self) -> Filters:
        return Filters(**self.model_dump(include=set(NAMES)))


class PagedQuery(FilterQuery, frozen=True):
    page: int = Field(1, ge=1, le=MAX_PAGE, description="Counted from 1.")
    size: int = Field(50, ge=1, le=MAX_SIZE, description=f"Items on a page, {MAX_SIZE} at most.")


class ReportQuery(PagedQuery, frozen=True):
    every: Period | None = Field(None, description="day, week, month or year: a row for each outlet and period.")


class ArticlesQuery(PagedQuery, frozen=True):
    order: Literal["newest", "flagged"] = Field("newest", description="newest, or flagged for the most flags first.")
    unscored: bool = Field(False, description="The articles with no score, each with its reason.")


class SentencesQuery(PagedQuery, frozen=True):
    all: bool = Field(False, description="Also the sentences that aren't flagged.")
    phrase: Name | None = Field(None, description="Only sentences in which this phrase is marked.")


class SearchQuery(PagedQuery, frozen=True):
    search: Words = Field(description=Filters.model_fields["search"].description)


class CompareQuery(FilterQuery, frozen=True):
    split: Day | None = Field(None, description="Also compare each outlet from this day with itself before.")


class Pasted(BaseModel, extra="forbid"):
    text: str = Field(description="English. Its first line is the title.")


class Paged(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="On all pages.")
    page: int
    size: int
    next: str | None = Field(description="The path and query of the next page.")


class Span(BaseModel):
    start: int
    end: int
    technique: str
    probability: float


class Sentence(BaseModel, extra="allow"):
    text: str
    start: int = Field(description="In code points of the article's text, as are a span's.")
    end: int
    probability: float
    flagged: bool
    quoted: bool
    spans: list[Span]
    rewrite: str | None = Field(description="The whole sentence in neutral wording, machine-written.")
    rewrite_reason: str | None = Field(description="Why there is no rewrite.")


class _OfArticle(BaseModel, extra="allow"):
    url: str | None
    outlet: str | None
    title: str
    published: str | None = Field(description="ISO 8601, in the time zone asked for.")
    model: str | None


class Article(_OfArticle):
    text: str
    sentences: list[Sentence]


class ListedArticle(_OfArticle):
    id: str
    sentences: int
    flagged: int
    reason: str | None = Field(description="Why it has no score.")


class ListedSentence(Sentence, _OfArticle):
    article_id: str
    position: int

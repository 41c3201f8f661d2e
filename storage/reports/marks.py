"""What the flagged sentences are marked with: techniques and phrases."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from storage.reports.filters import Filters
from storage.reports.rates import pooled
from storage.reports.selection import Selection
from storage.tables.results import spans

# A span can shrink to one of these, which tells a reader nothing.
_FILLERS = ("a", "an", "and", "as", "for", "in", "is", "it", "of", "on", "that", "the", "this", "to")


@dataclass(frozen=True, slots=True)
class Technique:
    technique: str
    sentences: int
    articles: int
    share: float  # of the flagged sentences; one can have several techniques, so shares can add up to more than 1


@dataclass(frozen=True, slots=True)
class Phrase:
    phrase: str  # in lower case
    technique: str
    sentences: int
    articles: int


def techniques(connection: Connection, filters: Filters) -> list[Technique]:
    """The commonest first."""
    marked = Selection(connection, filters).spans(spans.c.technique, spans.c.score_id, spans.c.position)
    technique, score_id, _ = marked.distinct().subquery().c
    query = select(technique, func.count(), func.count(score_id.distinct())).group_by(technique)
    flagged = pooled(connection, filters).flagged
    rows = connection.execute(query.order_by(func.count().desc(), technique))
    return [Technique(name, sentences, articles, sentences / flagged) for name, sentences, articles in rows]


def phrases(connection: Connection, filters: Filters, limit: int = 20) -> list[Phrase]:
    """Those in the most articles first, so that one article that repeats itself can't lead."""
    columns = func.lower(spans.c.words).label("phrase"), spans.c.technique, spans.c.score_id, spans.c.position
    phrase, technique, score_id, _ = Selection(connection, filters).spans(*columns).distinct().subquery().c
    sentences, articles = func.count(), func.count(score_id.distinct())
    query = select(phrase, technique, sentences, articles).where(phrase.not_in(_FILLERS)).group_by(phrase, technique)
    rows = connection.execute(query.order_by(articles.desc(), sentences.desc(), phrase, technique).limit(limit))
    return [Phrase(*row) for row in rows]

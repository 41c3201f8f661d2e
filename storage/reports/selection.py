"""Filters as SQL: which articles are chosen, which of their sentences count, and which of those are flagged."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Table, and_, case, cast, exists, func, or_, select

from storage import search
from storage.errors import BadInput
from storage.reports.filters import Filters
from storage.reports.periods import bounds
from storage.tables.fetching import outlets
from storage.tables.results import ALL_TIME, articles, model_in_force, scores, sentences, spans, sums
from storage.tables.reviewing import frames, strata
from storage.techniques import LABELS, label_of, technique_name

Condition = ColumnElement[bool]
Order = Literal["oldest", "newest", "flagged"]

# Every article, with its score from the model in force if it has one.
with_scores = articles.outerjoin(
    scores,
    and_(scores.c.article_id == articles.c.id, scores.c.model == select(model_in_force.c.name).scalar_subquery()),
)
has_score = scores.c.id.is_not(None)
span_of_sentence = and_(spans.c.score_id == sentences.c.score_id, spans.c.position == sentences.c.position)

_copies = articles.alias("copies")
is_syndicated = exists().where(_copies.c.story == articles.c.story, _copies.c.outlet != articles.c.outlet)

_whole_text = case((articles.c.title == "", articles.c.body), else_=articles.c.title + "\n\n" + articles.c.body)
sentence_words = func.substr(
    _whole_text, sentences.c.start_offset + 1, sentences.c.end_offset - sentences.c.start_offset
)
is_headline = and_(sentences.c.position == 0, articles.c.title != "")


class Counts(NamedTuple):
    """Of one article."""

    sentences: ColumnElement[int]
    flagged: ColumnElement[int]
    own_sentences: ColumnElement[int]
    own_flagged: ColumnElement[int]


class Selection:
    def __init__(self, connection: Connection, filters: Filters) -> None:
        self.filters = filters
        self._outlets = _stored_outlets(connection, filters) if filters.outlet or filters.group else None
        self.technique = filters.technique and _stored_technique(connection, filters.technique)
        self.counted: list[Condition] = []
        if filters.headlines:
            self.counted.append(is_headline)
        if filters.own_voice:
            self.counted.append(~sentences.c.quoted)
        self.flagged: Condition = sentences.c.flagged
        if self.technique:
            self.flagged &= exists().where(span_of_sentence, spans.c.technique == self.technique).correlate(sentences)
        self._chosen = self.of_outlets(articles) + _of_articles(connection, filters)
        if self.counted:
            self._chosen.append(or_(~has_score, self.counts().sentences > 0))

    def of_outlets(self, table: Table) -> list[Condition]:
        """The conditions that articles and their kept sums share."""
        conditions: list[Condition] = [] if self._outlets is None else [table.c.outlet.in_(self._outlets)]
        if self.filters.kind:
            conditions.append(table.c.opinion == (self.filters.kind == "opinion"))
        return conditions

    def articles(self, *columns: Any) -> Select[Any]:
        """Scored or not."""
        return select(*columns).select_from(with_scores).where(*self._chosen)

    def sentences(self, *columns: Any) -> Select[Any]:
        return self.articles(*columns).join(sentences, sentences.c.score_id == scores.c.id).where(*self.counted)

    def spans(self, *columns: Any) -> Select[Any]:
        """Those of flagged sentences."""
        query = self.sentences(*columns).join(spans, span_of_sentence).where(sentences.c.flagged)
        return query.where(spans.c.technique == self.technique) if self.technique else query

    def counts(self) -> Counts:
        """All are 0 with no score."""
        own = ~sentences.c.quoted
        kept = [scores.c.sentences, scores.c.flagged, scores.c.own_sentences, scores.c.own_flagged]
        found: list[ColumnElement[int]] = list(kept[2:] * 2 if self.filters.own_voice else kept)
        if self.filters.headlines:
            found[0], found[2] = self._count(), self._count(own)
        if self.filters.headlines or self.technique:
            found[1], found[3] = self._count_flagged(), self._count_flagged(own)
        named = zip(found, Counts._fields, strict=True)
        return Counts(*(cast(func.coalesce(count, 0), BigInteger).label(name) for count, name in named))

    def order(self, order: Order) -> tuple[ColumnElement[Any], ...]:
        """Of articles. `flagged` goes by the count, since a rate would favour the shortest."""
        if order == "flagged":
            counts = self.counts()
            return counts.flagged.desc(), counts.sentences, *self.order("newest")
        date = articles.c.published.asc() if order == "oldest" else articles.c.published.desc()
        return date.nulls_last(), articles.c.id

    def _count_flagged(self, *conditions: Condition) -> ColumnElement[int]:
        if not self.technique:
            return self._count(sentences.c.flagged, *conditions)
        # From the spans, which are far fewer than the sentences.
        query = select(func.count(spans.c.position.distinct())).join_from(spans, sentences, span_of_sentence)
        query = query.where(spans.c.score_id == scores.c.id, spans.c.technique == self.technique, sentences.c.flagged)
        return query.where(*self.counted, *conditions).correlate(articles, scores).scalar_subquery()

    def _count(self, *conditions: Condition) -> ColumnElement[int]:
        query = select(func.count()).where(sentences.c.score_id == scores.c.id, *self.counted, *conditions)
        return query.correlate(articles, scores).scalar_subquery()


def _of_articles(connection: Connection, filters: Filters) -> list[Condition]:
    conditions = []
    if filters.feed:
        conditions.append(articles.c.feed == filters.feed)
    if filters.section:
        conditions.append(_named(articles.c.section, filters.section))
    if filters.author:
        each = func.json_each if connection.dialect.name == "sqlite" else func.json_array_elements_text
        authors = each(articles.c.authors).table_valued("value")
        conditions.append(exists().select_from(authors).where(_named(authors.c.value, filters.author)))
    if filters.since or filters.until:
        start, end = bounds(filters)
        conditions += [articles.c.published >= start, articles.c.published < end]
    if filters.search:
        conditions.append(articles.c.id.in_(search.matching(connection, filters.search)))
    if not filters.syndicated:
        conditions.append(~is_syndicated)
    if filters.sample:
        conditions.append(_drawn_from(connection, filters.sample))
    return conditions


def _drawn_from(connection: Connection, sample: int) -> Condition:
    ids = connection.scalars(select(strata.c.id).where(strata.c.sample_id == sample)).all()
    if not ids:
        raise BadInput(f"sample: there is no sample {sample}")
    # Samples are drawn one at a time, so no other's stratum lies between.
    return exists().where(frames.c.article_id == articles.c.id, frames.c.stratum_id.between(min(ids), max(ids)))


def _named(column: ColumnElement[str], *names: str) -> Condition:
    return func.lower(column).in_([func.lower(name) for name in names])


def _stored_outlets(connection: Connection, filters: Filters) -> list[str]:
    """As they are spelt, so that the indexes on outlets can be used."""
    query = select(sums.c.outlet).where(sums.c.grain == ALL_TIME).distinct()
    if filters.outlet:
        # Outlets that differ only in case have a row each, so an exact name must choose its own row alone.
        alike = set(connection.scalars(query.where(_named(sums.c.outlet, *filters.outlet))))
        loose = [name for name in filters.outlet if name not in alike]
        query = query.where(or_(sums.c.outlet.in_(filters.outlet), _named(sums.c.outlet, *loose)))
    if filters.group:
        query = query.join(outlets, outlets.c.name == sums.c.outlet).where(_named(outlets.c.group_name, *filters.group))
    return list(connection.scalars(query))


def _stored_technique(connection: Connection, name: str) -> str:
    """A misspelt one is refused, because it would give every outlet a rate of zero."""
    of_own_model = select(spans.c.technique).where(_named(spans.c.technique, name, name.replace(" ", "_")))
    label = label_of(name) or connection.scalar(of_own_model.limit(1))
    if label is None:
        raise BadInput(f"technique: {name!r} is none of {', '.join(sorted(map(technique_name, LABELS)))}")
    return str(label)

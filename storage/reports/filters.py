"""Which articles a report or an export covers."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, and_, exists, func, or_, select

from storage.tables import articles, model_in_force, outlets, scores

# Every article, with its score from the model in force if it has one.
with_scores = articles.outerjoin(
    scores,
    and_(scores.c.article_id == articles.c.id, scores.c.model == select(model_in_force.c.name).scalar_subquery()),
).outerjoin(outlets, outlets.c.name == articles.c.outlet)

_copies = articles.alias("copies")
is_syndicated = exists().where(_copies.c.story == articles.c.story, _copies.c.outlet != articles.c.outlet)


@dataclass(frozen=True, slots=True)
class Filters:
    outlets: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    since: datetime | None = None
    before: datetime | None = None
    opinion: bool | None = None
    syndicated: bool = True

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions = []
        for column, names in ((articles.c.outlet, self.outlets), (outlets.c.group_name, self.groups)):
            if names:
                conditions.append(or_(*(func.lower(column) == func.lower(name) for name in names)))
        if self.since:
            conditions.append(articles.c.published >= self.since)
        if self.before:
            conditions.append(articles.c.published < self.before)
        if self.opinion is not None:
            conditions.append(articles.c.opinion == self.opinion)
        if not self.syndicated:
            conditions.append(~is_syndicated)
        return conditions

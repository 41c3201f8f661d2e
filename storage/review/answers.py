"""Reviewers' labels and skips. None is ever deleted: a later one overrules it, or it is marked as undone."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, exists, insert, select, update

from storage.batches import batched
from storage.errors import BadInput
from storage.records import MAX_NAME, storable
from storage.tables.reviewing import answers, questions, strata

UNNAMED = "reviewer"
_AT_A_TIME = 5_000  # a statement's parameters are limited

_later = answers.alias("later")
holds = ~answers.c.undone & ~exists().where(
    _later.c.question_id == answers.c.question_id,
    _later.c.reviewer == answers.c.reviewer,
    _later.c.id > answers.c.id,
    ~_later.c.undone,
)


class Answer(NamedTuple):
    id: int  # later ones have higher ids
    label: bool | None  # None for a skip


class Given(NamedTuple):
    new: int
    changed: int
    same: int


def reviewer_name(typed: str) -> str:
    """One person, however the name is spaced or capitalised."""
    name = " ".join(storable(typed).split()).lower()
    if not 0 < len(name) <= MAX_NAME:
        raise BadInput(f"reviewer: a name has 1 to {MAX_NAME} characters")
    return name


def give(connection: Connection, reviewer: str, labels: Mapping[str, bool | None]) -> Given:
    """By the sentences' ids. Call it in a transaction that is `alone`."""
    ids = list(labels)
    before: dict[str, bool | None] = {}
    for some in batched(ids, _AT_A_TIME):
        own = answers.c.reviewer == reviewer, answers.c.question_id.in_(some)
        before |= {row.question_id: row.label for row in connection.execute(select(answers).where(holds, *own))}
    # A second skip is stored, since it sends the sentence to the back again.
    fresh = [id for id in ids if labels[id] is None or before.get(id) != labels[id]]
    if fresh:
        shared = {"reviewer": reviewer, "given": datetime.now(UTC), "undone": False}
        connection.execute(insert(answers), [shared | {"question_id": id, "label": labels[id]} for id in fresh])
    changed = sum(before.get(id) is not None for id in fresh)
    return Given(len(fresh) - changed, changed, len(ids) - len(fresh))


def undo(connection: Connection, reviewer: str, answer_id: int) -> str | None:
    """Gives the sentence's id. What the reviewer said of it before holds again."""
    undone = update(answers).where(answers.c.id == answer_id, answers.c.reviewer == reviewer).values(undone=True)
    question_id: str | None = connection.scalar(undone.returning(answers.c.question_id))
    return question_id


def of_samples(connection: Connection, number: int | None = None) -> dict[str, dict[str, Answer]]:
    """Those that hold, by sentence and reviewer, of one sample or all."""
    query = select(answers).select_from(answers.join(questions).join(strata)).where(holds)
    found: dict[str, dict[str, Answer]] = defaultdict(dict)
    for row in connection.execute(query.where(strata.c.sample_id == number) if number else query):
        found[row.question_id][row.reviewer] = Answer(row.id, row.label)
    return dict(found)


def labels_in(given: Mapping[str, Answer]) -> dict[str, bool]:
    """By reviewer, without the skips."""
    return {reviewer: answer.label for reviewer, answer in given.items() if answer.label is not None}

"""A reader's "this flag is wrong". The reader chose the sentence, so it is for training, and corrects no rate."""

from sqlalchemy import Connection, select

from storage.database import upsert
from storage.errors import BadInput
from storage.records import Record
from storage.reports import exporting
from storage.review import answers, texts
from storage.tables import reviewing


def toggle(connection: Connection, reviewer: str, article_id: str, question_id: str) -> int:
    """Disputes the flag, or takes that back. Gives its position. Call it in a transaction that is `alone`."""
    record = exporting.one(connection, article_id)
    position_of = {id: position for position, id in flags(record).items()} if record else {}
    if question_id not in position_of:
        raise BadInput("the article or its flags have changed since the page was loaded: load it again")
    position = position_of[question_id]
    if before := disputed(connection, reviewer, [question_id]):
        answers.undo(connection, reviewer, before[question_id])
        return position
    [(text_id, record)] = texts.keep(connection, [article_id])
    row = {"id": question_id, "text_id": text_id, "position": position, "text": record["sentences"][position]["text"]}
    connection.execute(upsert(connection, reviewing.questions).on_conflict_do_nothing(), row)
    answers.give(connection, reviewer, {question_id: False})
    return position


def flags(record: Record) -> dict[int, str]:
    """By position, the id under which each flag can be disputed. It changes with the text."""
    text_id = texts.id_of(record)
    return {at: texts.id_from(text_id, at) for at, sentence in enumerate(record["sentences"]) if sentence["flagged"]}


def disputed(connection: Connection, reviewer: str, question_ids: list[str]) -> dict[str, int]:
    """Those of them that this reader disputed, each with the answer's id."""
    table = reviewing.answers
    query = select(table).where(answers.holds, table.c.reviewer == reviewer, table.c.question_id.in_(question_ids))
    return {row.question_id: row.id for row in connection.execute(query)}

"""Grows a store of real, scored articles to any size, by copying them to other outlets and days."""

from datetime import UTC, datetime, timedelta
from random import Random

from sqlalchemy import Column, Connection, MetaData, Table, Text, insert, select

from storage.tables.base import Moment
from storage.tables.results import article_words, articles, scores, sentences, spans

OUTLETS = 30
END = datetime(2026, 1, 1, tzinfo=UTC)
DAYS = 730


def grow(connection: Connection, size: int) -> None:
    """Outlet 1 gets about a quarter of the copies, Outlet 2 half as many, and so on."""
    originals, random = connection.scalars(select(scores.c.article_id)).all(), Random(0)
    columns = Column("id", Text), Column("original", Text), Column("outlet", Text), Column("published", Moment)
    copies = Table("copies", MetaData(), *columns, prefixes=["TEMPORARY"])
    copies.create(connection)
    count = size - len(originals)
    outlets = random.choices(range(1, OUTLETS + 1), [1 / n for n in range(1, OUTLETS + 1)], k=count)
    rows = [
        (
            f"{random.getrandbits(128):032x}",
            random.choice(originals),
            f"Outlet {outlet}",
            END - timedelta(DAYS * (1 - at / count)),
        )
        for at, outlet in enumerate(outlets)
    ]
    connection.execute(insert(copies), [dict(zip(copies.c.keys(), row, strict=True)) for row in rows])

    def copy(table: Table, source: object, order: object, **changed: object) -> None:
        values = {column.name: column for column in table.c if column.name != "id"} | changed
        query = select(*values.values()).select_from(source).order_by(order)  # type: ignore[call-overload]
        connection.execute(insert(table).from_select(list(values), query))

    new, old, when = scores.alias("copied"), scores.alias("original"), copies.c.published
    own = {"id": copies.c.id, "outlet": copies.c.outlet, "published": when, "revised": when, "story": copies.c.id}
    copy(articles, copies.join(articles, articles.c.id == copies.c.original), when, **own)
    for table in (article_words, scores):
        copy(table, copies.join(table, table.c.article_id == copies.c.original), when, article_id=copies.c.id)
    pairs = copies.join(new, new.c.article_id == copies.c.id).join(old, old.c.article_id == copies.c.original)
    for table in (sentences, spans):
        copy(table, pairs.join(table, table.c.score_id == old.c.id), new.c.id, score_id=new.c.id)

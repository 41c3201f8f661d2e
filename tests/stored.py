"""Invented articles and scores, and a database to put them in."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from storage import articles, scores, stories
from storage.database import Database
from storage.records import Article, Scored, Sentence, Span
from tests.web import prose

THEN = datetime(2025, 6, 10, 12, tzinfo=UTC)
MODEL = "model-a"


@pytest.fixture
def database(database_url):
    with closing(Database(database_url)) as database:
        yield database


def article(number, **changes):
    usual = {
        "id": f"article-{number}",
        "url": f"https://courier.example/{number}",
        "outlet": "Courier",
        "title": f"Decision {number}",
        "body": "\n\n".join(prose(number)),
        "revised": THEN,
    }
    return Article(**usual | changes)


def verdicts(flags, quotes=(), model=MODEL):
    """A sentence of one character for each flag."""
    sentences = (
        Sentence(at, at + 1, 0.25 + flag / 2, flag, at in quotes, (Span(at, at + 1, "Doubt", 0.5),) * flag)
        for at, flag in enumerate(map(bool, flags))
    )
    return Scored(model, tuple(sentences))


def store(database, article, scored=None):
    """Writes as the scorer does."""
    with database.write(alone=True) as connection:
        scores.put_in_force(connection, scores.Model(MODEL, "fast"))
        if articles.save(connection, article) and scores.save(connection, article, scored or verdicts([0, 1])):
            stories.link(connection, article)

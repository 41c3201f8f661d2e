"""Links the copies of one text, such as wire copy that several outlets run, as one story."""

import re

from sqlalchemy import Connection, bindparam, delete, func, select, update

from storage import sketches
from storage.database import insert_plain
from storage.hashing import digest
from storage.records import Article
from storage.tables.results import articles, story_marks

# Outlets trim wire copy and add a paragraph of their own.
COPIED = 0.6  # of the shorter text
LEAST_LIKENESS = 0.12  # or a standard paragraph that is published by itself would link every text that has it
FEWEST_OWN_RUNS = 10
CANDIDATES = 20

_QUOTATION = re.compile(r'["“][^"“”\n]*["”]?|‘(?:[^‘’\n]|’(?=\w))*’')

# Built once, since building a statement takes longer than running it.
_FORGET = delete(story_marks).where(story_marks.c.article_id == bindparam("article"))
_SHARING = (
    select(story_marks.c.article_id)
    .where(story_marks.c.mark.in_(bindparam("marks")))
    .group_by(story_marks.c.article_id)
    .order_by(func.count().desc(), story_marks.c.article_id)
    .limit(CANDIDATES)
)
_CANDIDATES = select(articles.c.id, articles.c.sketch).where(articles.c.id.in_(_SHARING))
_LINK = update(articles).where(articles.c.id == bindparam("article"))


def link(connection: Connection, article: Article) -> None:
    """Call it in a transaction that is `alone`, or two copies that arrive together miss each other."""
    sketch = sketches.sketch(article.body)
    marks = sketches.marks(sketch)
    connection.execute(_FORGET, {"article": article.id})
    others = connection.execute(_CANDIDATES, {"marks": marks})
    near = [other.id for other in others if sketches.likeness(sketch, other.sketch) >= LEAST_LIKENESS]
    texts = connection.execute(select(articles.c.story, articles.c.body).where(articles.c.id.in_(near))) if near else ()
    alike = sorted({story for story, body in texts if story and _are_copies(article.body, body)})
    # A new name for each text, so that an article rewritten beyond recognition leaves its old story.
    story = alike[0] if alike else digest(article.id, sketch.hex())
    if alike[1:]:
        connection.execute(update(articles).where(articles.c.story.in_(alike[1:])).values(story=story))
    connection.execute(_LINK, {"article": article.id, "story": story, "sketch": sketch})
    insert_plain(connection, story_marks, [{"mark": mark, "article_id": article.id} for mark in marks])


def _are_copies(one: str, other: str) -> bool:
    """Quotations are left out, since two reporters can quote one statement at length."""
    shorter, longer = sorted((one, other), key=len)
    own = {
        run for part in _QUOTATION.split(shorter) if len(part.split()) >= sketches.RUN for run in sketches.runs(part)
    }
    if len(own) < FEWEST_OWN_RUNS:
        return sketches.runs(shorter) == sketches.runs(longer)
    return len(own & sketches.runs(longer)) >= COPIED * len(own)

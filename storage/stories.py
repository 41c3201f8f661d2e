"""Links the copies of one text, such as wire copy that several outlets run, as one story."""

from sqlalchemy import Connection, delete, func, insert, select, update

from storage import sketches
from storage.addresses import digest
from storage.records import Article
from storage.tables import articles, story_marks

SAME_STORY = 0.5  # outlets trim wire copy and add a paragraph of their own
CANDIDATES = 20


def link(connection: Connection, article: Article) -> None:
    """Call it in a transaction that is `alone`, or two copies that arrive together miss each other."""
    sketch = sketches.sketch(article.body)
    marks = sketches.marks(sketch)
    connection.execute(delete(story_marks).where(story_marks.c.article_id == article.id))
    sharing = (
        select(story_marks.c.article_id)
        .where(story_marks.c.mark.in_(marks))
        .group_by(story_marks.c.article_id)
        .order_by(func.count().desc(), story_marks.c.article_id)
        .limit(CANDIDATES)
    )
    others = connection.execute(select(articles.c.story, articles.c.sketch).where(articles.c.id.in_(sharing)))
    alike = sorted({story for story, other in others if story and sketches.likeness(sketch, other) >= SAME_STORY})
    # A new name for each text, so that an article rewritten beyond recognition leaves its old story.
    story = alike[0] if alike else digest(article.id, sketch.hex())
    if alike[1:]:
        connection.execute(update(articles).where(articles.c.story.in_(alike[1:])).values(story=story))
    connection.execute(update(articles).where(articles.c.id == article.id), {"story": story, "sketch": sketch})
    connection.execute(insert(story_marks), [{"mark": mark, "article_id": article.id} for mark in marks])

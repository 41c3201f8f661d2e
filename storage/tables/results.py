"""Articles and their scores."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
)
from sqlalchemy.dialects.postgresql import TSVECTOR

from storage.tables.base import Moment, Serial, metadata

model_in_force = Table(
    "model_in_force",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # always 1
    Column("name", Text, nullable=False),
    Column("source", Text, nullable=False),
)

articles = Table(
    "articles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("outlet", Text, nullable=False),
    Column("published", Moment, index=True),
    Column("published_source", Text),
    Column("revised", Moment, nullable=False, index=True),
    Column("feed", Text),
    Column("section", Text),
    Column("authors", JSON, nullable=False),
    Column("opinion", Boolean, nullable=False),
    Column("reason", Text),  # why it can't be scored
    Column("story", Text, index=True),  # shared by copies of one text
    Column("title", Text, nullable=False),
    Column("earlier_titles", JSON, nullable=False),
    Column("sketch", LargeBinary),
    Column("body", Text, nullable=False),
    Column("backlog", Boolean, nullable=False, server_default=false()),
    Index(None, "outlet", "published"),
)

story_marks = Table(
    "story_marks",
    metadata,
    Column("mark", BigInteger, primary_key=True),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), primary_key=True, index=True),
    sqlite_with_rowid=False,
)

scores = Table(
    "scores",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), nullable=False),
    Column("model", Text, nullable=False),
    Column("sentences", Integer, nullable=False),
    Column("flagged", Integer, nullable=False),
    Column("own_sentences", Integer, nullable=False),
    Column("own_flagged", Integer, nullable=False),
    UniqueConstraint("article_id", "model"),
)

sentences = Table(
    "sentences",
    metadata,
    Column("score_id", ForeignKey("scores.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("start_offset", Integer, nullable=False),
    Column("end_offset", Integer, nullable=False),
    Column("probability", Double, nullable=False),
    Column("flagged", Boolean, nullable=False),
    Column("quoted", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

spans = Table(
    "spans",
    metadata,
    Column("score_id", ForeignKey("scores.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("start_offset", Integer, primary_key=True),
    Column("end_offset", Integer, nullable=False),
    Column("technique", Text, nullable=False),
    Column("probability", Double, nullable=False),
    Column("words", Text, nullable=False, server_default=""),
    sqlite_with_rowid=False,
)

# For search. Its index differs by database, and is in the migration only.
article_words = Table(
    "article_words",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("article_id", ForeignKey("articles.id", ondelete="CASCADE"), nullable=False, unique=True),
    Column("words", Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
)

# Each is the most seconds that it holds. Days and months are those of UTC.
ALL_TIME, QUARTER_HOUR, DAY, MONTH = 0, 900, 86_400, 2_678_400

# Over articles and the scores of the model in force. Triggers keep it up, so no writer can leave it behind.
# Articles with a score, each one's sentences s and flagged sentences f, and their products.
MOMENTS = ("articles", "s", "f", "ss", "sf", "ff")

sums = Table(
    "sums",
    metadata,
    Column("grain", Integer, primary_key=True),  # one of the above; ALL_TIME has undated articles too
    Column("start", BigInteger, primary_key=True),  # in seconds since 1970
    Column("outlet", Text, primary_key=True),
    Column("opinion", Boolean, primary_key=True),
    Column("stored", BigInteger, nullable=False),
    *(Column(voice + name, BigInteger, nullable=False) for voice in ("", "own_") for name in MOMENTS),
    Index(None, "outlet", "grain", "start"),
    sqlite_with_rowid=False,
)

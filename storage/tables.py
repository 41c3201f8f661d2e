"""The tables as they are today. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.dialects.postgresql import TSVECTOR


class Moment(TypeDecorator[datetime]):
    """An aware time. SQLite keeps no zone, so every value goes in and comes out as UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


# SQLite numbers rows by itself only in a column that is declared INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
    }
)

model_in_force = Table(
    "model_in_force",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # always 1
    Column("name", Text, nullable=False),
    Column("source", Text, nullable=False),
)

outlets = Table(
    "outlets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("group_name", Text, nullable=False),
)

feeds = Table(
    "feeds",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    Column("moved_to", Text, index=True),
    Column("outlet", Text, index=True),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("unchanged", Integer, nullable=False, default=0),
    Column("last_poll", Moment),
    Column("next_poll", Moment),
    Column("interval_seconds", Double),
    Column("failures", Integer, nullable=False, default=0),
    Column("error", Text),
    sqlite_autoincrement=True,
)

polls = Table(
    "polls",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("feed_id", ForeignKey("feeds.id", ondelete="CASCADE"), nullable=False),
    Column("started", Moment, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("entries", Integer),
    Column("new_entries", Integer, nullable=False),
    Column("error", Text),
    Index(None, "feed_id", "started"),
)

holds = Table(
    "holds",
    metadata,
    Column("host", Text, primary_key=True),
    Column("until", Moment, nullable=False),
)

entries = Table(
    "entries",
    metadata,
    Column("feed_id", ForeignKey("feeds.id", ondelete="CASCADE"), primary_key=True),
    Column("link_key", Text, primary_key=True, index=True),
    Column("host", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("first_seen", Moment, nullable=False),
    Column("entry", Text),  # JSON, kept only while the page is still to be read
    Column("due", Moment, index=True),
    Column("attempts", Integer, nullable=False),
    Column("reads", Integer, nullable=False),
)

sightings = Table(
    "sightings",
    metadata,
    Column("link_key", Text, primary_key=True),
    Column("article_id", Text, nullable=False),
    Column("canonical_key", Text, nullable=False, index=True),
    Column("guid_key", Text, index=True),
    Column("time_key", Text, index=True),
    Column("title_key", Text, nullable=False, index=True),
    Column("opening_key", Text, index=True),
    Column("sketch", LargeBinary, nullable=False),
    Column("size", Integer, nullable=False),
    Column("listed", Moment, nullable=False),
)

articles = Table(
    "articles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("outlet", Text, nullable=False),
    Column("published", Moment, index=True),
    Column("published_source", Text),
    Column("revised", Moment, nullable=False),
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

messages = Table(
    "messages",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("claimed", Moment),
    Column("key", Text, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Index(None, "topic", "claimed", "id"),
    # Ids are offsets, so a deleted row's id must never come again.
    sqlite_autoincrement=True,
)

quarantine = Table(
    "quarantine",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("received", Moment, nullable=False),
    Column("reason", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("value", LargeBinary, nullable=False),
)

"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "articles",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("outlet", sa.Text(), nullable=False),
        sa.Column("published", MOMENT),
        sa.Column("published_source", sa.Text()),
        sa.Column("revised", MOMENT, nullable=False),
        sa.Column("feed", sa.Text()),
        sa.Column("section", sa.Text()),
        sa.Column("authors", sa.JSON(), nullable=False),
        sa.Column("opinion", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("story", sa.Text()),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("earlier_titles", sa.JSON(), nullable=False),
        sa.Column("sketch", sa.LargeBinary()),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="articles_pk"),
    )
    op.create_index("articles_outlet_published_ix", "articles", ["outlet", "published"])
    op.create_index("articles_published_ix", "articles", ["published"])
    op.create_index("articles_story_ix", "articles", ["story"])
    op.create_table(
        "feeds",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("moved_to", sa.Text()),
        sa.Column("outlet", sa.Text()),
        sa.Column("etag", sa.Text()),
        sa.Column("last_modified", sa.Text()),
        sa.Column("unchanged", sa.Integer(), nullable=False),
        sa.Column("last_poll", MOMENT),
        sa.Column("next_poll", MOMENT),
        sa.Column("interval_seconds", sa.Double()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="feeds_pk"),
        sa.UniqueConstraint("url", name="feeds_url_uq"),
        sqlite_autoincrement=True,
    )
    op.create_index("feeds_moved_to_ix", "feeds", ["moved_to"])
    op.create_index("feeds_outlet_ix", "feeds", ["outlet"])
    op.create_table(
        "holds",
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("until", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("host", name="holds_pk"),
    )
    op.create_table(
        "messages",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("claimed", MOMENT),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="messages_pk"),
        sqlite_autoincrement=True,
    )
    op.create_index("messages_topic_claimed_id_ix", "messages", ["topic", "claimed", "id"])
    op.create_table(
        "model_in_force",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="model_in_force_pk"),
    )
    op.create_table(
        "outlets",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("group_name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="outlets_pk"),
    )
    op.create_table(
        "quarantine",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("received", MOMENT, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="quarantine_pk"),
    )
    op.create_table(
        "sightings",
        sa.Column("link_key", sa.Text(), nullable=False),
        sa.Column("article_id", sa.Text(), nullable=False),
        sa.Column("canonical_key", sa.Text(), nullable=False),
        sa.Column("guid_key", sa.Text()),
        sa.Column("time_key", sa.Text()),
        sa.Column("title_key", sa.Text(), nullable=False),
        sa.Column("opening_key", sa.Text()),
        sa.Column("sketch", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("listed", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("link_key", name="sightings_pk"),
    )
    op.create_index("sightings_canonical_key_ix", "sightings", ["canonical_key"])
    op.create_index("sightings_guid_key_ix", "sightings", ["guid_key"])
    op.create_index("sightings_opening_key_ix", "sightings", ["opening_key"])
    op.create_index("sightings_time_key_ix", "sightings", ["time_key"])
    op.create_index("sightings_title_key_ix", "sightings", ["title_key"])
    op.create_table(
        "entries",
        sa.Column("feed_id", SERIAL, nullable=False),
        sa.Column("link_key", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("first_seen", MOMENT, nullable=False),
        sa.Column("entry", sa.Text()),
        sa.Column("due", MOMENT),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("reads", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name="entries_feed_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("feed_id", "link_key", name="entries_pk"),
    )
    op.create_index("entries_due_ix", "entries", ["due"])
    op.create_index("entries_link_key_ix", "entries", ["link_key"])
    op.create_table(
        "polls",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("feed_id", SERIAL, nullable=False),
        sa.Column("started", MOMENT, nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("entries", sa.Integer()),
        sa.Column("new_entries", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name="polls_feed_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="polls_pk"),
    )
    op.create_index("polls_feed_id_started_ix", "polls", ["feed_id", "started"])
    op.create_table(
        "scores",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("article_id", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("sentences", sa.Integer(), nullable=False),
        sa.Column("flagged", sa.Integer(), nullable=False),
        sa.Column("own_sentences", sa.Integer(), nullable=False),
        sa.Column("own_flagged", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="scores_article_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="scores_pk"),
        sa.UniqueConstraint("article_id", "model", name="scores_article_id_model_uq"),
    )
    op.create_table(
        "story_marks",
        sa.Column("mark", sa.BigInteger(), nullable=False),
        sa.Column("article_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="story_marks_article_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("mark", "article_id", name="story_marks_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("story_marks_article_id_ix", "story_marks", ["article_id"])
    op.create_table(
        "sentences",
        sa.Column("score_id", SERIAL, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("start_offset", sa.Integer(), nullable=False),
        sa.Column("end_offset", sa.Integer(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("quoted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["score_id"], ["scores.id"], name="sentences_score_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("score_id", "position", name="sentences_pk"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "spans",
        sa.Column("score_id", SERIAL, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("start_offset", sa.Integer(), nullable=False),
        sa.Column("end_offset", sa.Integer(), nullable=False),
        sa.Column("technique", sa.Text(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["score_id"], ["scores.id"], name="spans_score_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("score_id", "position", "start_offset", name="spans_pk"),
        sqlite_with_rowid=False,
    )

"""Sums that triggers keep up, and the search index, both filled from what is stored."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

from storage.database import WRITE_LOCK
from storage.records import whole_text
from storage.words import indexed_words

revision = "0002"
down_revision = "0001"

MOMENTS = ("articles", "s", "f", "ss", "sf", "ff")
SUMMED = ("stored", *MOMENTS, *(f"own_{name}" for name in MOMENTS))
OF_ARTICLE = ("id", "outlet", "published", "opinion")
OF_SCORE = ("article_id", "model", "sentences", "flagged", "own_sentences", "own_flagged")


def upgrade() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    op.create_table(
        "sums",
        sa.Column("grain", sa.Integer(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("outlet", sa.Text(), nullable=False),
        sa.Column("opinion", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in SUMMED),
        sa.PrimaryKeyConstraint("grain", "start", "outlet", "opinion", name="sums_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("sums_outlet_grain_start_ix", "sums", ["outlet", "grain", "start"])
    words = op.create_table(
        "article_words",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("article_id", sa.Text(), nullable=False),
        sa.Column("words", sa.Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
        sa.PrimaryKeyConstraint("id", name="article_words_pk"),
        sa.UniqueConstraint("article_id", name="article_words_article_id_uq"),
        sa.ForeignKeyConstraint(
            ["article_id"], ["articles.id"], name="article_words_article_id_fk", ondelete="CASCADE"
        ),
    )
    for statement in (_sqlite() if is_sqlite else _postgres()) + [_add("+", "articles")]:
        op.get_bind().exec_driver_sql(statement, execution_options={"no_parameters": True})
    texts = op.get_bind().execute(sa.text("SELECT id, title, body FROM articles").execution_options(yield_per=500))
    for part in texts.partitions():
        rows = [{"article_id": id, "words": indexed_words(whole_text(title, body))} for id, title, body in part]
        op.get_bind().execute(words.insert(), rows)


def _add(sign: str, articles: str, scores: str | None = None) -> str:
    """Adds or takes away some articles with their scores or, where `scores` are given, only those."""
    if op.get_bind().dialect.name == "sqlite":
        # Without the fraction, which SQLite would round up into the next second.
        second = "CAST(strftime('%s', substr(a.published, 1, 19)) AS INTEGER)"
        month = "CAST(strftime('%s', substr(a.published, 1, 8) || '01') AS INTEGER)"
    else:
        second = "CAST(floor(extract(epoch FROM a.published)) AS bigint)"
        month = "CAST(extract(epoch FROM date_trunc('month', a.published AT TIME ZONE 'UTC')) AS bigint)"
    summed = ["0" if scores else "count(*)"]
    for voice in ("", "own_"):
        s, f = f"CAST({voice}sentences AS bigint)", f"CAST({voice}flagged AS bigint)"
        of_score = (f"CAST({s} > 0 AS integer)", s, f, f"{s} * {s}", f"{s} * {f}", f"{f} * {f}")
        summed += [f"coalesce(sum({value}), 0)" for value in of_score]
    return f"""
        INSERT INTO sums (grain, start, outlet, opinion, {", ".join(SUMMED)})
        SELECT grain,
            CASE grain WHEN 0 THEN 0 WHEN 2678400 THEN {month}
                ELSE {second} - ({second} % grain + grain) % grain END,
            outlet, opinion, {", ".join(sign + value for value in summed)}
        FROM {articles} AS a
        {"" if scores else "LEFT"} JOIN {scores or "scores"} AS scored
            ON article_id = a.id AND model = (SELECT name FROM model_in_force)
        CROSS JOIN (SELECT 0 AS grain UNION ALL SELECT 900 UNION ALL SELECT 86400 UNION ALL SELECT 2678400) AS grains
        WHERE grain = 0 OR published IS NOT NULL
        GROUP BY 1, 2, 3, 4
        ON CONFLICT (grain, start, outlet, opinion) DO UPDATE
        SET {", ".join(f"{name} = sums.{name} + excluded.{name}" for name in SUMMED)};"""


def _recount() -> str:
    return "DELETE FROM sums;" + _add("+", "articles")


def _sqlite() -> list[str]:
    def row(age: str, columns: tuple[str, ...]) -> str:
        return f"(SELECT {', '.join(f'{age}.{name} AS {name}' for name in columns)})"

    article_in, article_out = _add("+", row("NEW", OF_ARTICLE)), _add("-", row("OLD", OF_ARTICLE))
    score_in, score_out = _add("+", "articles", row("NEW", OF_SCORE)), _add("-", "articles", row("OLD", OF_SCORE))
    words_in = "INSERT INTO article_search (rowid, words) VALUES (NEW.id, NEW.words);"
    words_out = "INSERT INTO article_search (article_search, rowid, words) VALUES ('delete', OLD.id, OLD.words);"
    moved = " OR ".join(f"OLD.{name} IS NOT NEW.{name}" for name in OF_ARTICLE)
    triggers = {
        "article_added": ("AFTER INSERT ON articles", article_in),
        "article_changed": (f"AFTER UPDATE ON articles WHEN {moved}", article_out + article_in),
        # Its scores go first, while their trigger can still find the article.
        "article_removed": ("BEFORE DELETE ON articles", "DELETE FROM scores WHERE article_id = OLD.id;" + article_out),
        "score_added": ("AFTER INSERT ON scores", score_in),
        "score_changed": ("AFTER UPDATE ON scores", score_out + score_in),
        "score_removed": ("AFTER DELETE ON scores", score_out),
        "model_added": ("AFTER INSERT ON model_in_force", _recount()),
        "model_changed": ("AFTER UPDATE ON model_in_force WHEN OLD.name <> NEW.name", _recount()),
        "model_removed": ("AFTER DELETE ON model_in_force", _recount()),
        "words_added": ("AFTER INSERT ON article_words", words_in),
        "words_changed": ("AFTER UPDATE ON article_words", words_out + words_in),
        "words_removed": ("AFTER DELETE ON article_words", words_out),
    }
    return [
        "CREATE VIRTUAL TABLE article_search USING fts5"
        "(words, content = article_words, content_rowid = id, tokenize = ascii, detail = column, columnsize = 0)",
        *(f"CREATE TRIGGER {name} {event} BEGIN {body} END" for name, (event, body) in triggers.items()),
    ]


def _postgres() -> list[str]:
    """For each statement where that is possible, so that renaming an outlet changes each sum once."""

    def only_in(rows: str, others: str) -> str:
        return f"(SELECT {', '.join(OF_ARTICLE)} FROM {rows} EXCEPT SELECT {', '.join(OF_ARTICLE)} FROM {others})"

    new, old = "REFERENCING NEW TABLE AS added", "REFERENCING OLD TABLE AS removed"
    both = f"{old} NEW TABLE AS added"
    score_in, score_out = _add("+", "articles", "added"), _add("-", "articles", "removed")
    moved = _add("-", only_in("removed", "added")) + _add("+", only_in("added", "removed"))
    triggers = {
        # Writers take turns, or a score and a move of its article could each miss the other.
        f"{table}_turn": (
            f"BEFORE INSERT OR UPDATE OR DELETE ON {table}",
            f"PERFORM pg_advisory_xact_lock({WRITE_LOCK});",
        )
        for table in ("articles", "scores", "model_in_force")
    } | {
        "article_added": (f"AFTER INSERT ON articles {new}", _add("+", "added")),
        "article_changed": (f"AFTER UPDATE ON articles {both}", moved),
        # Its scores go first, while their trigger can still find the article.
        "article_leaving": ("BEFORE DELETE ON articles FOR EACH ROW", "DELETE FROM scores WHERE article_id = OLD.id;"),
        "article_removed": (f"AFTER DELETE ON articles {old}", _add("-", "removed")),
        "score_added": (f"AFTER INSERT ON scores {new}", score_in),
        "score_changed": (f"AFTER UPDATE ON scores {both}", score_out + score_in),
        "score_removed": (f"AFTER DELETE ON scores {old}", score_out),
        "model_added": ("AFTER INSERT OR DELETE ON model_in_force FOR EACH ROW", _recount()),
        "model_changed": ("AFTER UPDATE ON model_in_force FOR EACH ROW WHEN (OLD.name <> NEW.name)", _recount()),
    }
    return [
        "CREATE INDEX article_search ON article_words USING gin (words)",
        *(
            f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} RETURN OLD; END $$;"
            f"CREATE TRIGGER {name} {event} EXECUTE FUNCTION {name}()"
            for name, (event, body) in triggers.items()
        ),
    ]

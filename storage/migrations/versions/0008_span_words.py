"""Each span's own words, so that counting phrases needn't read whole articles."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("spans", sa.Column("words", sa.Text(), nullable=False, server_default=""))
    op.get_bind().execute(
        sa.text("""
            UPDATE spans SET words = (
                SELECT substr(
                    CASE title WHEN '' THEN body ELSE title || :gap || body END,
                    start_offset + 1, end_offset - start_offset
                )
                FROM scores JOIN articles ON articles.id = article_id WHERE scores.id = score_id
            )
        """),
        {"gap": "\n\n"},
    )

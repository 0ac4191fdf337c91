"""Add senders, labels, exclusions, the inbox's message ids, and people's languages"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def _of_story(table: str) -> sa.Column[bytes]:
    story = sa.ForeignKey("stories.series", name=f"fk_{table}_series", ondelete="CASCADE")
    return sa.Column("series", sa.LargeBinary(), story, primary_key=True)


def upgrade() -> None:
    op.add_column("stories", sa.Column("attributed", sa.Boolean()))
    op.add_column("stories", sa.Column("label", sa.LargeBinary()))
    op.add_column("people", sa.Column("app_locale", sa.Text()))
    op.add_column("people", sa.Column("notified_by", sa.BigInteger()))
    op.create_table(
        "exclusions",
        _of_story("exclusions"),
        sa.Column("user_id", sa.BigInteger(), primary_key=True),
    )
    op.create_table(
        "posted_parts",
        _of_story("posted_parts"),
        sa.Column("chat_id", sa.BigInteger(), primary_key=True, index=True),
        sa.Column("part", sa.BigInteger(), primary_key=True),
        sa.Column("topic_id", sa.BigInteger()),
        sa.Column("ride", sa.Text()),
        sa.Column("bot_id", sa.BigInteger(), nullable=False),
        sa.Column("message_id", sa.BigInteger()),
        sa.Column("at", sa.Double(), nullable=False, index=True),
    )

"""Add invitations, daily stories, and the secrets that wait for a story"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("people", sa.Column("may_invite", sa.Boolean()))
    op.add_column("people", sa.Column("invited_by", sa.BigInteger()))
    op.create_table(
        "schedules",
        sa.Column("chat_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("times", sa.Text(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
    )
    request = sa.ForeignKey("requests.id", name="fk_waiting_request_id", ondelete="SET NULL")
    op.create_table(
        "waiting",
        sa.Column("series", sa.LargeBinary(), primary_key=True),
        sa.Column("bot_id", sa.BigInteger(), nullable=False),
        sa.Column("author_id", sa.BigInteger(), nullable=False, index=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("request_id", sa.Text(), request),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
    )

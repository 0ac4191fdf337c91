"""Record when people came and when stories were shared, and a daily story's topic"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("stories", sa.Column("shared_at", sa.Double()))
    op.add_column("stories", sa.Column("for_circle", sa.Boolean()))
    op.add_column("people", sa.Column("admitted_at", sa.Double()))
    op.add_column("schedules", sa.Column("topic_id", sa.BigInteger()))
    op.create_table(
        "absences",
        sa.Column("chat_id", sa.BigInteger(), primary_key=True),
        sa.Column("user_id", sa.BigInteger(), primary_key=True),
        sa.Column("periods", sa.Text(), nullable=False),
    )

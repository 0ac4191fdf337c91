"""Queue jobs in a table"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    with op.batch_alter_table("requests") as requests:
        requests.drop_column("progress")
        requests.drop_column("starts")
    request = sa.ForeignKey("requests.id", name="fk_jobs_request_id", ondelete="CASCADE")
    op.create_table(
        "jobs",
        sa.Column("request_id", sa.Text(), request, primary_key=True),
        sa.Column("worker", sa.Text()),
        sa.Column("held_until", sa.Double(), nullable=False),
        sa.Column("lane", sa.Text(), index=True, unique=True),
        sa.Column("progress", sa.Double()),
        sa.Column("starts", sa.BigInteger(), nullable=False),
    )
    op.execute(
        "INSERT INTO jobs (request_id, held_until, starts) SELECT id, 0, 0 FROM requests "
        "WHERE outcome IS NULL AND kind IN ('hide', 'reveal', 'dictate')"
    )
    if op.get_bind().dialect.name == "postgresql":  # It held only the ids of those requests.
        op.execute("DROP SCHEMA IF EXISTS stega_queue CASCADE")

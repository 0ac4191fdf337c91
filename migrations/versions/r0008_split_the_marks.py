"""Give events, claims, usages and invitations a table each, in place of the marks"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _create(table: str, *columns: sa.Column[str]) -> None:
    name = sa.Column("name", sa.Text(), primary_key=True)
    expiry: sa.Column[float] = sa.Column("expires_at", sa.Double(), nullable=False, index=True)
    op.create_table(table, name, expiry, *columns)


def upgrade() -> None:
    _create("events")
    _create("claims", sa.Column("holder", sa.Text(), nullable=False))
    _create("usages", sa.Column("counter", sa.Text(), nullable=False, index=True))
    _create("invitations", sa.Column("host", sa.Text(), nullable=False))
    # The other marks are named by keyed hashes that are no longer made in the same way.
    op.execute("INSERT INTO events SELECT name, expires_at FROM marks WHERE label = 'seen'")
    op.drop_table("marks")

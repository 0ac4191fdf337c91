"""Record when the circle's people last wrote, and drop the kind of story that a secret took"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("people", sa.Column("seen_at", sa.Double()))
    op.drop_column("posted_parts", "ride")
    # A disguised bot deletes every message that is listed here, which an outsider would notice.
    op.execute(
        "DELETE FROM chat_messages WHERE chat_id NOT IN (SELECT id FROM people) AND EXISTS "
        "(SELECT 1 FROM facts WHERE substr(name, 1, 12) = 'disguise of ' AND value = 'True')"
    )

"""Sign what decides access, let authors allow copying, and note messages for /forget"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import sqlalchemy as sa
from alembic import context, op

from bot.errors import KeyNeeded
from stega_core.hashing import sha256

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("stories", sa.Column("protected", sa.Boolean()))
    op.create_table(
        "chat_messages",
        sa.Column("chat_id", sa.BigInteger(), primary_key=True),
        sa.Column("bot_id", sa.BigInteger(), primary_key=True),
        sa.Column("message_id", sa.BigInteger(), primary_key=True),
        sa.Column("expires_at", sa.Double(), nullable=False, index=True),
    )
    story = sa.ForeignKey("stories.series", name="fk_signatures_series", ondelete="CASCADE")
    signatures = op.create_table(
        "signatures",
        sa.Column("subject", sa.Text(), primary_key=True),
        sa.Column("series", sa.LargeBinary(), story, index=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
    )
    claims, keyring = _claims(), None
    while batch := list(islice(claims, 5000)):
        keyring = keyring or _keyring()
        op.bulk_insert(signatures, [_signature(keyring, *claim) for claim in batch])


def _rows(query: str) -> sa.Result[Any]:
    return op.get_bind().execute(sa.text(query))


def _keyring() -> Any:
    """Under any key but the deployment's, no story would open again."""
    keyring = context.config.attributes["keyring"]()
    recorded = _rows("SELECT value FROM facts WHERE name = 'key'").scalar()
    if recorded and keyring.get(recorded) is None:
        raise KeyNeeded
    return keyring


def _signature(keyring: Any, subject: str, claim: object, series: bytes | None) -> dict[str, Any]:
    sealed = keyring.seal(sha256(json.dumps(claim).encode()), f"signature of {subject}")
    return {"subject": subject, "series": series, "sealed": sealed}


def _claims() -> Iterator[tuple[str, object, bytes | None]]:
    for owner in _rows("SELECT value FROM facts WHERE name = 'owner'").scalars():
        yield "owner", owner, None
    for person in _rows("SELECT * FROM people"):
        if person.admitted is not None:
            yield f"admission {person.id}", bool(person.admitted), None
        if person.preferences is not None:
            yield f"preferences {person.id}", person.preferences, None
    for group in _rows('SELECT * FROM "groups"'):
        yield f"group {group.id}", [bool(group.admitted), group.moved_to], None
    readers, groups = _by_series("user_id", "readers"), _by_series("chat_id", "postings")
    for s in _rows("SELECT * FROM stories WHERE ended IS NULL"):
        claim = [s.author_id, s.lifetime, s.expires_at, bool(s.read_once), None]
        claim += [bool(s.named), bool(s.locked), s.claimed_by, s.claimed_for]
        claim += [readers.get(s.series, []), groups.get(s.series, [])]
        yield f"story {s.series.hex()}", claim, s.series


def _by_series(column: str, table: str) -> dict[bytes, list[int]]:
    found: dict[bytes, list[int]] = {}
    for row in _rows(f"SELECT series, {column} AS number FROM {table} ORDER BY {column}"):
        found.setdefault(row.series, []).append(row.number)
    return found

"""Rows that last for a set time."""

import time
from typing import TypeVar

from sqlalchemy import delete
from sqlalchemy.orm import Session

from bot.storage.models import (
    ChatMessage,
    Claim,
    ConversationEntry,
    Event,
    Invitation,
    Lapsing,
    Usage,
)

L = TypeVar("L", bound=Lapsing)


def get(session: Session, table: type[L], name: str) -> L | None:
    found = session.get(table, name)
    return found if found and found.expires_at > time.time() else None


def add(session: Session, row: L, seconds: float) -> L:
    """Gives this row, or the one of the same name that is there already."""
    table, now = type(row), time.time()
    if known := get(session, table, row.name):
        return known
    session.execute(delete(table).filter_by(name=row.name).where(table.expires_at <= now))
    row.expires_at = now + seconds
    session.add(row)
    return row


def remove(session: Session, table: type[Lapsing], name: str) -> None:
    session.execute(delete(table).filter_by(name=name))


def sweep(session: Session) -> None:
    for table in (ConversationEntry, ChatMessage, Event, Claim, Usage, Invitation):
        session.execute(delete(table).where(table.expires_at <= time.time()))

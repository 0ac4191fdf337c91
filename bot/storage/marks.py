"""Marks, which say for a while that something happened. Limits count them."""

import time
from collections.abc import Collection

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from bot.storage.models import ChatMessage, ConversationEntry, Mark


def marked(session: Session, name: str) -> str | None:
    """The mark's label, if it is there."""
    found = session.get(Mark, name)
    return found.label if found and found.expires_at > time.time() else None


def any_marked(session: Session, names: Collection[str]) -> bool:
    found = select(Mark.name).where(Mark.name.in_(names), Mark.expires_at > time.time())
    return session.scalar(found.limit(1)) is not None


def mark(session: Session, name: str, label: str, seconds: float) -> bool:
    """Makes the mark unless it is there. True if it now has this label."""
    if (known := marked(session, name)) is not None:
        return known == label
    session.execute(delete(Mark).filter_by(name=name).where(Mark.expires_at <= time.time()))
    session.add(Mark(name=name, label=label, expires_at=time.time() + seconds))
    return True


def take(session: Session, name: str) -> str | None:
    """The mark's label, for only one of those who ask."""
    taking = delete(Mark).filter_by(name=name).where(Mark.expires_at > time.time())
    return session.scalar(taking.returning(Mark.label))


def unmark(session: Session, name: str) -> None:
    session.execute(delete(Mark).filter_by(name=name))


def spend(session: Session, label: str, limit: int, seconds: float, name: str) -> bool:
    """Adds a mark, unless `limit` with this label were made in the last so many seconds."""
    if marked(session, name):
        return True
    recent = select(func.count()).where(Mark.label == label, Mark.expires_at > time.time())
    if session.execute(recent).scalar_one() >= limit:
        return False
    return mark(session, name, label, seconds)


def sweep(session: Session) -> None:
    for table in (ConversationEntry, Mark, ChatMessage):
        session.execute(delete(table).where(table.expires_at <= time.time()))

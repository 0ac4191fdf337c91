"""The sealed entries of each user's conversation."""

import time

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from bot.storage.models import ConversationEntry as Entry
from bot.storage.models import StoryRecord


def put(
    session: Session, user_id: int, name: str, sealed: bytes, seconds: float, series: bytes | None
) -> None:
    if series:
        story = session.get(StoryRecord, series, with_for_update=True)
        if story is None or story.ended:
            return
    until = time.time() + seconds
    session.merge(Entry(user_id=user_id, name=name, sealed=sealed, series=series, expires_at=until))


def get(session: Session, user_id: int, name: str) -> bytes | None:
    entry = session.get(Entry, (user_id, name))
    return entry.sealed if entry and entry.expires_at > time.time() else None


def starting(session: Session, user_id: int, prefix: str) -> dict[str, bytes]:
    """By name, the oldest first."""
    named = Entry.name.startswith(prefix, autoescape=True)
    found = select(Entry).filter_by(user_id=user_id).where(named, Entry.expires_at > time.time())
    return {entry.name: entry.sealed for entry in session.scalars(found.order_by(Entry.expires_at))}


def swap(session: Session, user_id: int, name: str, old: bytes, new: bytes) -> None:
    """Does nothing if the entry has changed or gone."""
    unchanged = update(Entry).filter_by(user_id=user_id, name=name, sealed=old)
    session.execute(unchanged.values(sealed=new))


def drop(session: Session, user_id: int, prefix: str) -> int:
    named = Entry.name.startswith(prefix, autoescape=True)
    dropping = delete(Entry).filter_by(user_id=user_id).where(named)
    return len(session.scalars(dropping.returning(Entry.name)).all())


def trim(session: Session, user_id: int, prefix: str, size: int) -> None:
    """Keeps the newest of these entries, and as many more as fit in `size` bytes with it."""
    own = (Entry.user_id == user_id) & Entry.name.startswith(prefix, autoescape=True)
    newest = (
        select(Entry.name, func.length(Entry.sealed)).where(own).order_by(Entry.expires_at.desc())
    )
    for place, (name, length) in enumerate(session.execute(newest).all()):
        if (size := size - length) < 0 and place:
            session.execute(delete(Entry).filter_by(user_id=user_id, name=name))

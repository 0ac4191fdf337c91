"""What is kept only for a while: sealed notes, marks and messages to delete."""

import secrets
import time
from collections.abc import Iterable

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from bot.storage.models import Deletion, Mark, Note, Story


def put_note(
    session: Session, user_id: int, name: str, sealed: bytes, seconds: float, series: bytes | None
) -> None:
    if series:
        story = session.get(Story, series, with_for_update=True)
        if story is None or story.ended:
            return
    until = time.time() + seconds
    session.merge(Note(user_id=user_id, name=name, sealed=sealed, series=series, expires_at=until))


def get_note(session: Session, user_id: int, name: str) -> bytes | None:
    note = session.get(Note, (user_id, name))
    return note.sealed if note and note.expires_at > time.time() else None


def swap_note(session: Session, user_id: int, name: str, old: bytes, new: bytes) -> None:
    """Does nothing if the note has changed or gone."""
    unchanged = update(Note).filter_by(user_id=user_id, name=name, sealed=old)
    session.execute(unchanged.values(sealed=new))


def drop_notes(session: Session, user_id: int, prefix: str) -> int:
    named = Note.name.startswith(prefix, autoescape=True)
    dropping = delete(Note).filter_by(user_id=user_id).where(named)
    return len(session.scalars(dropping.returning(Note.name)).all())


def marked(session: Session, name: str) -> str | None:
    """The mark's label, if it is there."""
    found = session.get(Mark, name)
    return found.label if found and found.expires_at > time.time() else None


def mark(session: Session, name: str, label: str, seconds: float) -> bool:
    """Makes the mark unless it is there. True if it now has this label."""
    if (known := marked(session, name)) is not None:
        return known == label
    session.execute(delete(Mark).filter_by(name=name).where(Mark.expires_at <= time.time()))
    session.add(Mark(name=name, label=label, expires_at=time.time() + seconds))
    return True


def unmark(session: Session, name: str) -> None:
    session.execute(delete(Mark).filter_by(name=name))


def spend(session: Session, label: str, limit: int, seconds: float, name: str = "") -> bool:
    """Adds a mark, unless `limit` with this label were made in the last so many seconds."""
    recent = select(func.count()).where(Mark.label == label, Mark.expires_at > time.time())
    if session.execute(recent).scalar_one() >= limit:
        return False
    return mark(session, name or secrets.token_hex(16), label, seconds)


def schedule_deletion(
    session: Session, bot_id: int, chat_id: int, message_ids: Iterable[int], seconds: float = 0
) -> None:
    due = time.time() + seconds
    for message_id in message_ids:
        session.merge(Deletion(bot_id=bot_id, chat_id=chat_id, message_id=message_id, due_at=due))


def due_deletions(session: Session, bot_id: int) -> list[tuple[int, int]]:
    due = select(Deletion).filter_by(bot_id=bot_id).where(Deletion.due_at <= time.time())
    found = session.scalars(due.order_by(Deletion.due_at).limit(30))
    return [(deletion.chat_id, deletion.message_id) for deletion in found]


def deleted(session: Session, bot_id: int, chat_id: int, message_id: int) -> None:
    done = delete(Deletion).filter_by(bot_id=bot_id, chat_id=chat_id, message_id=message_id)
    session.execute(done)


def sweep(session: Session) -> None:
    for table in (Note, Mark):
        session.execute(delete(table).where(table.expires_at <= time.time()))

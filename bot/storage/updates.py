"""Updates that are stored, and the events that make a repeated one harmless."""

import time
from collections.abc import Collection

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.storage import events
from bot.storage.models import StoredUpdate
from bot.storage.requests import KEEP_SECONDS

_SEEN_SECONDS = 2 * 86400  # Telegram keeps an update for one.


def store(session: Session, name: str, bot_id: int, sealed: bytes) -> bool:
    """False if it has been handled."""
    if events.happened(session, name):
        return False
    if session.get(StoredUpdate, name) is None:
        session.add(StoredUpdate(id=name, bot_id=bot_id, created_at=time.time(), sealed=sealed))
    return True


def unfinished(session: Session, bot_id: int) -> list[StoredUpdate]:
    found = list(session.scalars(select(StoredUpdate).filter_by(bot_id=bot_id)))
    for update in found:
        update.starts += 1
    return found


def finish(session: Session, names: Collection[str]) -> None:
    session.execute(delete(StoredUpdate).where(StoredUpdate.id.in_(names)))
    for name in names:
        events.note(session, name, _SEEN_SECONDS)


def sweep(session: Session) -> None:
    session.execute(
        delete(StoredUpdate).where(StoredUpdate.created_at < time.time() - KEEP_SECONDS)
    )

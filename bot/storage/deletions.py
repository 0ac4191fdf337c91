"""The messages that each bot must delete."""

import time
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.storage.models import Deletion


def schedule(
    session: Session, bot_id: int, chat_id: int, message_ids: Iterable[int], seconds: float = 0
) -> None:
    due = time.time() + seconds
    for message_id in message_ids:
        session.merge(Deletion(bot_id=bot_id, chat_id=chat_id, message_id=message_id, due_at=due))


def due(session: Session, bot_id: int) -> list[tuple[int, int]]:
    late = select(Deletion).filter_by(bot_id=bot_id).where(Deletion.due_at <= time.time())
    found = session.scalars(late.order_by(Deletion.due_at).limit(30))
    return [(deletion.chat_id, deletion.message_id) for deletion in found]


def done(session: Session, bot_id: int, chat_id: int, message_id: int) -> None:
    gone = delete(Deletion).filter_by(bot_id=bot_id, chat_id=chat_id, message_id=message_id)
    session.execute(gone)

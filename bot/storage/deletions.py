"""The messages that each bot must delete, and those of private chats that it still could."""

import time
from collections.abc import Collection, Iterable

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.storage.models import ChatMessage, Deletion

_DELETABLE_SECONDS = 48 * 3600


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


def remember(session: Session, bot_id: int, chat_id: int, message_id: int) -> None:
    key = {"bot_id": bot_id, "chat_id": chat_id, "message_id": message_id}
    if session.get(ChatMessage, key) is None:
        session.add(ChatMessage(**key, expires_at=time.time() + _DELETABLE_SECONDS))


def last_bot(session: Session, chat_id: int) -> int | None:
    """The one that a user has talked with last, within two days."""
    latest = select(ChatMessage.bot_id).filter_by(chat_id=chat_id)
    return session.scalar(latest.order_by(ChatMessage.expires_at.desc()).limit(1))


def clear_chat(session: Session, chat_id: int, keep: tuple[int, int | None] | None = None) -> None:
    """Has every bot delete all that it can of a private chat, but for one bot's one message."""
    session.execute(update(Deletion).filter_by(chat_id=chat_id).values(due_at=time.time()))
    known = delete(ChatMessage).filter_by(chat_id=chat_id)
    for bot_id, message_id in session.execute(
        known.returning(ChatMessage.bot_id, ChatMessage.message_id)
    ).all():
        if (bot_id, message_id) != keep:
            schedule(session, bot_id, chat_id, [message_id])


def clear_old(session: Session, bot_id: int, seconds: float, circle: Collection[int]) -> None:
    """Has a bot delete each private message that is so old, and all in an ex-member's chat."""
    now = time.time()
    is_old = ChatMessage.expires_at <= now + _DELETABLE_SECONDS - seconds
    known = (
        delete(ChatMessage)
        .filter_by(bot_id=bot_id)
        .where(ChatMessage.expires_at > now + 600, is_old | ChatMessage.chat_id.not_in(circle))
    )
    for row in session.execute(known.returning(ChatMessage.chat_id, ChatMessage.message_id)).all():
        schedule(session, bot_id, row.chat_id, [row.message_id])

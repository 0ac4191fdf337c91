"""Secrets that wait, sealed, for a story to ride in."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.errors import ForeignSeal
from bot.storage import stories
from bot.storage.database import keyring_of
from bot.storage.models import Waiting
from bot.values.cover import WaitingSecret

_SECONDS = 7 * 86400


def put(session: Session, bot_id: int, secret: WaitingSecret) -> None:
    known, now = session.get(Waiting, secret.series), time.time()
    row = known or Waiting(
        series=secret.series,
        bot_id=bot_id,
        author_id=secret.author_id,
        expires_at=now + _SECONDS,
        created_at=secret.sent_at or now,
    )
    row.sealed = keyring_of(session).seal(secret.dump(), f"waiting {secret.series.hex()}")
    row.request_id = None
    session.add(row)


def renew(session: Session, listed: Iterable[bytes]) -> None:
    """Gives them the whole time anew."""
    renewing = update(Waiting).where(Waiting.series.in_(listed))
    session.execute(renewing.values(expires_at=time.time() + _SECONDS))


def find(session: Session, /, **conditions: Any) -> list[WaitingSecret]:
    """The oldest first, locked for this transaction."""
    rows = select(Waiting).filter_by(**conditions).order_by(Waiting.created_at).with_for_update()
    found = []
    for row in session.scalars(rows.where(Waiting.expires_at > time.time())):
        with suppress(ForeignSeal):
            plain = keyring_of(session).unseal(row.sealed, f"waiting {row.series.hex()}")
            secret = WaitingSecret.model_validate_json(plain)
            if secret.author_id == row.author_id:
                found.append(secret)
    return found


def bot_of(session: Session, series: bytes) -> int:
    """The bot that its author gave it to, and so the one that can write to them."""
    return session.get_one(Waiting, series).bot_id


def assign(session: Session, series: bytes, request_id: str) -> None:
    session.execute(update(Waiting).filter_by(series=series).values(request_id=request_id))


def remove(session: Session, series: bytes) -> None:
    session.execute(delete(Waiting).filter_by(series=series))


def withdraw(session: Session, series: bytes) -> None:
    """Whatever was written for it then carries nothing."""
    remove(session, series)
    stories.erase(session, series)


def expire(session: Session, bot_id: int) -> list[int]:
    """Gives their authors. Those of a bot that has gone for good go a day later."""
    now = time.time()
    own = (Waiting.bot_id == bot_id) & (Waiting.expires_at <= now) & Waiting.request_id.is_(None)
    late = select(Waiting.series, Waiting.author_id).where(own | (Waiting.expires_at < now - 86400))
    found = session.execute(late).all()
    for row in found:
        withdraw(session, row.series)
    return [row.author_id for row in found]

"""Limits on how often a user may do something."""

import time

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from bot.storage import lapsing
from bot.storage.models import Usage


def spend(session: Session, counter: str, limit: int, seconds: float, name: str) -> bool:
    """Counts a use, unless there were `limit` in the last so many seconds. A name counts once."""
    recent = select(func.count()).where(Usage.counter == counter, Usage.expires_at > time.time())
    if not lapsing.get(session, Usage, name) and session.execute(recent).scalar_one() >= limit:
        return False
    lapsing.add(session, Usage(name=name, counter=counter), seconds)
    return True


def refund(session: Session, name: str) -> None:
    lapsing.remove(session, Usage, name)

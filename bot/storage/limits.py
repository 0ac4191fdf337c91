"""Counts of how often something is done, and limits on that."""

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
    count(session, counter, seconds, name)
    return True


def count(session: Session, counter: str, seconds: float, name: str) -> None:
    lapsing.add(session, Usage(name=name, counter=counter), seconds)


def times(session: Session, counter: str, seconds: float) -> list[float]:
    """Of the uses that were counted for so many seconds, and still are."""
    recent = select(Usage.expires_at).where(Usage.expires_at > time.time())
    return [end - seconds for end in session.scalars(recent.filter_by(counter=counter))]


def refund(session: Session, name: str) -> None:
    lapsing.remove(session, Usage, name)

"""What has been seen or done, so that it is not done again."""

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.storage import lapsing
from bot.storage.models import Event


def note(session: Session, name: str, seconds: float) -> None:
    lapsing.add(session, Event(name=name), seconds)


def happened(session: Session, *names: str) -> bool:
    """Whether any of them has."""
    found = select(Event.name).where(Event.name.in_(names), Event.expires_at > time.time())
    return session.scalar(found.limit(1)) is not None

"""One-time links, which admit a guest or make an owner."""

import time

from sqlalchemy import delete
from sqlalchemy.orm import Session

from bot.storage import lapsing
from bot.storage.models import Invitation

HOURS = 24
OPERATOR = "operator"


def add(session: Session, name: str, host: str) -> None:
    lapsing.add(session, Invitation(name=name, host=host), 3600 * HOURS)


def redeem(session: Session, name: str) -> str | None:
    """Its host, for only one of those who ask."""
    taking = delete(Invitation).filter_by(name=name).where(Invitation.expires_at > time.time())
    return session.scalar(taking.returning(Invitation.host))


def withdraw(session: Session, host: str) -> None:
    session.execute(delete(Invitation).filter_by(host=host))

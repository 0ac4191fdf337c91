"""One-time links, which admit a guest or make an owner."""

import time

from sqlalchemy import delete, select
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


def host_of(session: Session, name: str) -> str | None:
    """None unless it is open."""
    found = lapsing.get(session, Invitation, name)
    return found.host if found else None


def of_host(session: Session, host: str) -> dict[str, float]:
    """The names of those that are open, the oldest first, and when each was made."""
    found = select(Invitation).filter_by(host=host).where(Invitation.expires_at > time.time())
    rows = session.scalars(found.order_by(Invitation.expires_at))
    return {row.name: row.expires_at - 3600 * HOURS for row in rows}


def withdraw(session: Session, host: str) -> None:
    session.execute(delete(Invitation).filter_by(host=host))

"""Work that several processes or requests might take, and only the first may."""

from sqlalchemy.orm import Session

from bot.storage import lapsing
from bot.storage.models import Claim


def take(session: Session, name: str, holder: str, seconds: float) -> bool:
    """True for the first to ask, however often they do."""
    return lapsing.add(session, Claim(name=name, holder=holder), seconds).holder == holder


def is_taken(session: Session, name: str) -> bool:
    return lapsing.get(session, Claim, name) is not None


def release(session: Session, name: str) -> None:
    lapsing.remove(session, Claim, name)

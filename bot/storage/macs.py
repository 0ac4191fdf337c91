"""Binds whatever decides access to the master key, so that editing the database grants nothing.

A MAC here is the hash of a claim, sealed for its subject. So it can move to a new key without
anyone vouching for the claim again.
"""

import json
from contextlib import suppress

from cryptography.hazmat.primitives.hashes import SHA256, Hash
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from bot.errors import ForeignSeal
from bot.storage.database import keyring_of
from bot.storage.models import Mac


def _digest(claim: object) -> bytes:
    return Hash.hash(SHA256(), json.dumps(claim).encode())


def put(session: Session, subject: str, claim: object, series: bytes | None = None) -> None:
    sealed = keyring_of(session).seal(_digest(claim), f"signature of {subject}")
    session.merge(Mac(subject=subject, series=series, sealed=sealed))


def check(session: Session, subject: str, claim: object) -> bool | None:
    """None if nothing is signed for the subject."""
    if (found := session.get(Mac, subject)) is None:
        return None
    with suppress(ForeignSeal):
        return keyring_of(session).unseal(found.sealed, f"signature of {subject}") == _digest(claim)
    return False


def drop(session: Session, *subjects: str) -> None:
    session.execute(delete(Mac).where(Mac.subject.in_(subjects)))


def renew(session: Session, *, of_stories: bool) -> None:
    """Moves them to the current key."""
    keyring = keyring_of(session)
    old = select(Mac).where(func.substr(Mac.sealed, 1, 8) != bytes.fromhex(keyring.current.id))
    for found in session.scalars(
        (old if of_stories else old.filter_by(series=None)).with_for_update()
    ):
        context = f"signature of {found.subject}"
        with suppress(ForeignSeal):
            found.sealed = keyring.seal(keyring.unseal(found.sealed, context), context)

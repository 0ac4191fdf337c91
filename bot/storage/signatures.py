"""Binds whatever decides access to the master key, so that editing the database grants nothing.

A signature is the hash of a claim, sealed for its subject. So it can move to a new key without
anyone vouching for the claim again.
"""

import json
from contextlib import suppress

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from bot.errors import ForeignSeal
from bot.storage.database import keyring_of
from bot.storage.models import Signature
from stega_core.hashing import sha256


def _digest(claim: object) -> bytes:
    return sha256(json.dumps(claim).encode())


def sign(session: Session, subject: str, claim: object, series: bytes | None = None) -> None:
    sealed = keyring_of(session).seal(_digest(claim), f"signature of {subject}")
    session.merge(Signature(subject=subject, series=series, sealed=sealed))


def check(session: Session, subject: str, claim: object) -> bool | None:
    """None if nothing is signed for the subject."""
    if (found := session.get(Signature, subject)) is None:
        return None
    with suppress(ForeignSeal):
        return keyring_of(session).unseal(found.sealed, f"signature of {subject}") == _digest(claim)
    return False


def drop(session: Session, *subjects: str) -> None:
    session.execute(delete(Signature).where(Signature.subject.in_(subjects)))


def renew(session: Session, *, of_stories: bool) -> None:
    """Moves them to the current key."""
    keyring = keyring_of(session)
    old = select(Signature).where(
        func.substr(Signature.sealed, 1, 8) != bytes.fromhex(keyring.current.id)
    )
    for found in session.scalars(
        (old if of_stories else old.filter_by(series=None)).with_for_update()
    ):
        context = f"signature of {found.subject}"
        with suppress(ForeignSeal):
            found.sealed = keyring.seal(keyring.unseal(found.sealed, context), context)

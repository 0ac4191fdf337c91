"""People: their names, their defaults and the owner's word on them."""

import time
from collections.abc import Iterable, Mapping

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.storage import properties
from bot.storage.models import (
    ConversationEntry,
    Deletion,
    Person,
    Reader,
    ReadReceipt,
    Request,
    StoryRecord,
)
from bot.values import Preferences


def admitted(session: Session, user_id: int) -> bool | None:
    """None if the owner has said nothing."""
    if properties.owner(session) == user_id:
        return True
    person = session.get(Person, user_id)
    return person.admitted if person else None


def set_admitted(session: Session, people: Mapping[int, str], admitted: bool) -> None:
    remember(session, people)
    session.execute(update(Person).where(Person.id.in_(people)).values(admitted=admitted))


def all_admitted(session: Session, word: bool = True) -> dict[int, str]:
    """Those whom the owner admitted, or else removed."""
    return names(session, session.scalars(select(Person.id).filter_by(admitted=word)))


def remember(session: Session, people: Mapping[int, str]) -> None:
    for user_id, name in people.items():
        session.merge(Person(id=user_id, name=name) if name else Person(id=user_id))


def names(session: Session, user_ids: Iterable[int]) -> dict[int, str]:
    found = {user_id: session.get(Person, user_id) for user_id in user_ids}
    return {user_id: (p and p.name) or str(user_id) for user_id, p in found.items()}


def preferences(session: Session, user_id: int) -> Preferences:
    person = session.get(Person, user_id)
    return Preferences.model_validate_json((person and person.preferences) or "{}")


def set_preferences(session: Session, user_id: int, chosen: Preferences) -> None:
    session.merge(Person(id=user_id, preferences=chosen.model_dump_json()))


def forget(session: Session, user_id: int) -> None:
    """All but the bare id of the owner, or of someone whom the owner keeps out."""
    barred = admitted(session, user_id) is False
    session.execute(delete(StoryRecord).filter_by(author_id=user_id))
    session.execute(update(StoryRecord).filter_by(claimed_by=user_id).values(claimed_by=None))
    session.execute(update(Deletion).filter_by(chat_id=user_id).values(due_at=time.time()))
    for table in (Reader, ReadReceipt, ConversationEntry, Request):
        session.execute(delete(table).filter_by(user_id=user_id))
    session.execute(delete(Person).filter_by(id=user_id))
    naming = select(Person.id).where(Person.preferences.contains(str(user_id)))
    for other in session.scalars(naming).all():
        chosen = preferences(session, other)
        if chosen.terms.readers:
            readers = tuple(reader for reader in chosen.terms.readers if reader != user_id)
            terms = chosen.terms.model_copy(update={"readers": readers})
            set_preferences(session, other, Preferences(style=chosen.style, terms=terms))
    if barred:
        session.add(Person(id=user_id, admitted=False))

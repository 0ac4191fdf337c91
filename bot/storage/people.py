"""People: their names, their defaults and the owner's word on them."""

import time
from collections.abc import Iterable, Mapping

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.storage import absences, deletions, macs, properties, stories
from bot.storage.models import (
    ConversationEntry,
    PersonRow,
    Reader,
    ReadReceipt,
    RequestRow,
    StoryRecord,
    Waiting,
)
from bot.values import Policy, Preferences

_CLOSED = Preferences(terms=Policy(readers=()))


def admitted(session: Session, user_id: int) -> bool | None:
    """None if the owner has said nothing."""
    return properties.owner(session) == user_id or _word(session, user_id)


def _claim(person: PersonRow | None) -> object:
    """An admission that an earlier release signed has no time."""
    if person and person.admitted and person.admitted_at:
        return [person.admitted, person.admitted_at]
    return person.admitted if person else None


def _word(session: Session, user_id: int) -> bool | None:
    """A word that was tampered with keeps the person out."""
    claim = _claim(session.get(PersonRow, user_id))
    signed = macs.check(session, f"admission {user_id}", claim)
    return None if claim is None and signed is None else bool(claim and signed)


def was_admitted_at(session: Session, user_id: int, moment: float, configured: bool) -> bool:
    """By name, as the owner or in the settings, and still is in the same way."""
    if _word(session, user_id) and (session.get_one(PersonRow, user_id).admitted_at or 0) <= moment:
        return True
    by_operator = configured or properties.owner(session) == user_id
    return by_operator and absences.was_there(session, moment, user_id=user_id)


def was_admitted(session: Session, user_id: int) -> bool:
    """Whether anything shows that they once used the bot for what it is."""
    person = session.get(PersonRow, user_id)
    traces = person and (
        person.admitted_at or person.invited_by or person.preferences or person.notified_by
    )
    wrote = select(StoryRecord.series).filter_by(author_id=user_id)
    read = select(ReadReceipt.series).filter_by(user_id=user_id)
    return bool(traces or session.scalar(wrote.union(read).limit(1)))


def any_came_since(session: Session, user_ids: Iterable[int], moment: float) -> bool:
    newer = select(PersonRow.id).where(PersonRow.id.in_(user_ids), PersonRow.admitted_at > moment)
    return session.scalar(newer.limit(1)) is not None


def set_admitted(session: Session, people: Mapping[int, str], admitted: bool) -> None:
    remember(session, people)
    for user_id in people:
        person = session.get_one(PersonRow, user_id)
        if (before := _word(session, user_id)) is False or not admitted:
            absences.note_now(session, admitted, chat_id=user_id, user_id=user_id)
        if admitted != bool(before):  # Removal too leaves a trace for /forget.
            person.admitted_at = time.time()
        person.admitted = admitted
        macs.put(session, f"admission {user_id}", _claim(person))


def all_admitted(session: Session, word: bool = True) -> dict[int, str]:
    """Those whom the owner admitted, or else removed."""
    judged = session.scalars(select(PersonRow.id).where(PersonRow.admitted.is_not(None))).all()
    return names(session, (user_id for user_id in judged if _word(session, user_id) == word))


def circle(session: Session, configured: Iterable[int]) -> set[int]:
    """The owner, and all who are admitted by name."""
    return {*configured, *all_admitted(session), *filter(None, [properties.owner(session)])}


def may_invite(session: Session, user_id: int) -> bool:
    return properties.owner(session) == user_id or bool(
        macs.check(session, f"inviter {user_id}", True)
    )


def set_may_invite(session: Session, people: Mapping[int, str], allowed: bool) -> None:
    remember(session, people)
    session.execute(update(PersonRow).where(PersonRow.id.in_(people)).values(may_invite=allowed))
    for user_id in people:
        macs.put(session, f"inviter {user_id}", allowed)


def inviters(session: Session) -> dict[int, str]:
    listed = session.scalars(select(PersonRow.id).filter_by(may_invite=True)).all()
    return names(session, (user_id for user_id in listed if may_invite(session, user_id)))


def admit_invited(session: Session, user_id: int, name: str, inviter_id: int) -> None:
    set_admitted(session, {user_id: name}, True)
    session.execute(update(PersonRow).filter_by(id=user_id).values(invited_by=inviter_id))


def invitations(session: Session) -> list[tuple[str, str]]:
    """The names of each inviter and guest."""
    pairs = session.execute(
        select(PersonRow.invited_by, PersonRow.id).where(PersonRow.invited_by.is_not(None))
    ).all()
    known = names(session, {user_id for pair in pairs for user_id in pair if user_id})
    return [(known[host], known[guest]) for host, guest in pairs if host]


def remember(session: Session, people: Mapping[int, str]) -> None:
    for user_id, name in people.items():
        session.merge(PersonRow(id=user_id, name=name) if name else PersonRow(id=user_id))


def names(session: Session, user_ids: Iterable[int]) -> dict[int, str]:
    found = {user_id: session.get(PersonRow, user_id) for user_id in user_ids}
    return {user_id: (p and p.name) or str(user_id) for user_id, p in found.items()}


def readers_of(session: Session, author_id: int) -> list[str]:
    """The names of the author's default readers, and then of their stories' readers."""
    found = list(preferences(session, author_id).terms.readers or ())
    for table in (Reader, ReadReceipt):
        latest = select(table.user_id).join(StoryRecord).filter_by(author_id=author_id)
        found += session.scalars(latest.order_by(StoryRecord.created_at.desc()).limit(50))
    return [name for name in names(session, found).values() if not name.isdigit()]


def preferences(session: Session, user_id: int) -> Preferences:
    """Those that were tampered with let nobody else read."""
    person = session.get(PersonRow, user_id)
    stored = person.preferences if person else None
    signed = macs.check(session, f"preferences {user_id}", stored)
    if stored is None and signed is None:
        return Preferences()
    return Preferences.model_validate_json(stored) if stored and signed else _CLOSED


def set_preferences(session: Session, user_id: int, chosen: Preferences) -> None:
    session.merge(PersonRow(id=user_id, preferences=chosen.model_dump_json()))
    macs.put(session, f"preferences {user_id}", chosen.model_dump_json())


def locale(session: Session, user_id: int) -> str | None:
    person = session.get(PersonRow, user_id)
    return (preferences(session, user_id).locale or person.app_locale) if person else None


def see_locale(session: Session, user_id: int, app_locale: str | None) -> str | None:
    """Notes their app's language, and gives the one to speak."""
    person = session.get(PersonRow, user_id)
    if (person and person.app_locale) != app_locale:
        session.merge(PersonRow(id=user_id, app_locale=app_locale))
    return locale(session, user_id)


def notified(session: Session, bot_id: int) -> list[int]:
    return list(session.scalars(select(PersonRow.id).filter_by(notified_by=bot_id)))


def notifier(session: Session, user_id: int) -> int | None:
    return session.scalar(select(PersonRow.notified_by).filter_by(id=user_id))


def set_notifier(session: Session, user_id: int, bot_id: int | None) -> None:
    session.merge(PersonRow(id=user_id, notified_by=bot_id))


def note_visit(session: Session, user_id: int, bot_id: int) -> None:
    """Someone in the circle hears from the bot that they last wrote to."""
    session.merge(PersonRow(id=user_id, notified_by=bot_id, seen_at=time.time()))
    properties.agree(session, f"visited {bot_id}", "")


def seen_at(session: Session, user_id: int) -> float | None:
    return session.scalar(select(PersonRow.seen_at).filter_by(id=user_id))


def put_to_sleep(session: Session, user_id: int) -> None:
    """As if they had long been silent."""
    session.merge(PersonRow(id=user_id, seen_at=0))


def usual_bot(session: Session, user_id: int) -> int | None:
    """One that can write to them."""
    return notifier(session, user_id) or deletions.last_bot(session, user_id)


def forget(session: Session, user_id: int) -> None:
    """All but the bare id of the owner, or of someone whom the owner keeps out."""
    barred = admitted(session, user_id) is False
    stories.forget(session, user_id)
    for table in (ReadReceipt, ConversationEntry, RequestRow):
        session.execute(delete(table).filter_by(user_id=user_id))
    session.execute(delete(PersonRow).filter_by(id=user_id))
    macs.drop(session, f"admission {user_id}", f"preferences {user_id}", f"inviter {user_id}")
    session.execute(delete(Waiting).filter_by(author_id=user_id))
    session.execute(update(PersonRow).filter_by(invited_by=user_id).values(invited_by=None))
    naming = select(PersonRow.id).where(PersonRow.preferences.contains(str(user_id)))
    for other in session.scalars(naming).all():
        chosen = preferences(session, other)
        if user_id in (*(chosen.terms.readers or ()), *chosen.listed):
            readers, listed = (
                named and tuple(reader for reader in named if reader != user_id)
                for named in (chosen.terms.readers, chosen.listed)
            )
            terms = chosen.terms.model_copy(update={"readers": readers})
            set_preferences(
                session, other, chosen.model_copy(update={"terms": terms, "listed": listed})
            )
    if barred:
        set_admitted(session, {user_id: ""}, False)

"""Groups, their topics, and the new ids that upgrades give them."""

import time
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.storage import absences, macs, properties, stories
from bot.storage.models import GroupRow, Property, Schedule, Topic

_TOPICS_SHOWN = 8


def _signed(session: Session, group: GroupRow | None) -> GroupRow | None:
    if group and macs.check(session, f"group {group.id}", [group.admitted, group.moved_to]):
        return group
    return None


def _put(session: Session, chat_id: int, title: str | None, moved_to: int | None = None) -> None:
    """A group is admitted until it moves."""
    session.merge(GroupRow(id=chat_id, title=title, admitted=not moved_to, moved_to=moved_to))
    macs.put(session, f"group {chat_id}", [not moved_to, moved_to])


def current_id(session: Session, chat_id: int) -> int:
    group = _signed(session, session.get(GroupRow, chat_id))
    return (group and group.moved_to) or chat_id


def allowed(session: Session, configured: Iterable[int]) -> list[int]:
    """Those in the settings and those that the owner admitted, by their present ids."""
    return sorted({current_id(session, chat_id) for chat_id in configured} | set(admitted(session)))


def admitted(session: Session) -> dict[int, str]:
    groups = session.scalars(select(GroupRow).filter_by(admitted=True)).all()
    return {group.id: group.title or str(group.id) for group in groups if _signed(session, group)}


def admit(session: Session, chat_id: int, title: str, configured: Iterable[int] = ()) -> None:
    chat_id = current_id(session, chat_id)
    if chat_id not in allowed(session, configured):
        absences.note_now(session, True, chat_id=chat_id)
    _put(session, chat_id, title)


def remove(session: Session, chat_id: int) -> None:
    chat_id = current_id(session, chat_id)
    session.execute(delete(GroupRow).filter_by(id=chat_id))
    macs.drop(session, f"group {chat_id}")
    absences.note_now(session, False, chat_id=chat_id)
    session.execute(delete(Topic).filter_by(chat_id=chat_id))


def move(session: Session, old_id: int, new_id: int) -> None:
    if (old := _signed(session, session.get(GroupRow, old_id))) and old.admitted:
        _put(session, new_id, old.title)
    _put(session, old_id, None, new_id)
    stories.move_postings(session, old_id, new_id)
    absences.move(session, old_id, new_id)
    if code := properties.get(session, f"language of {old_id}"):
        properties.agree(session, f"language of {new_id}", code)


def language(session: Session, chat_id: int) -> str:
    return properties.get(session, f"language of {current_id(session, chat_id)}") or "en"


def languages(session: Session) -> set[str]:
    return set(
        session.scalars(select(Property.value).where(Property.name.startswith("language of ")))
    )


def set_language(session: Session, chat_id: int, code: str) -> None:
    properties.put(session, f"language of {current_id(session, chat_id)}", code)


def see_topic(session: Session, chat_id: int, topic_id: int, name: str, rename: bool) -> None:
    """A message in a topic carries the name that the topic had at first."""
    known = session.get(Topic, (chat_id, topic_id))
    name = known.name if known and not rename else name
    session.merge(Topic(chat_id=chat_id, id=topic_id, name=name, seen_at=time.time()))


def topics(session: Session, chat_id: int) -> dict[int, str]:
    latest = select(Topic).filter_by(chat_id=chat_id).order_by(Topic.seen_at.desc())
    return {topic.id: topic.name for topic in session.scalars(latest.limit(_TOPICS_SHOWN))}


def schedules(session: Session) -> list[Schedule]:
    return list(session.scalars(select(Schedule)))


def set_schedule(
    session: Session, chat_id: int, times: str, zone: str, topic_id: int | None = None
) -> None:
    """With no times, it has none."""
    for old in schedules(session):
        if current_id(session, old.chat_id) == current_id(session, chat_id):
            session.delete(old)
    session.flush()
    if times:
        session.add(
            Schedule(chat_id=chat_id, topic_id=topic_id, times=times, zone=zone, since=time.time())
        )

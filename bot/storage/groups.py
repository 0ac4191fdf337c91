"""Groups, their topics, and the new ids that upgrades give them."""

import time
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from bot.storage.models import Group, Posting, Topic

_TOPICS_SHOWN = 8


def current_id(session: Session, chat_id: int) -> int:
    group = session.get(Group, chat_id)
    return (group and group.moved_to) or chat_id


def allowed(session: Session, configured: Iterable[int]) -> list[int]:
    """Those in the settings and those that the owner admitted, by their present ids."""
    return sorted({current_id(session, chat_id) for chat_id in configured} | set(admitted(session)))


def admitted(session: Session) -> dict[int, str]:
    groups = session.scalars(select(Group).filter_by(admitted=True))
    return {group.id: group.title or str(group.id) for group in groups}


def admit(session: Session, chat_id: int, title: str) -> None:
    session.merge(Group(id=current_id(session, chat_id), title=title, admitted=True))


def remove(session: Session, chat_id: int) -> None:
    chat_id = current_id(session, chat_id)
    session.execute(delete(Group).filter_by(id=chat_id))
    session.execute(delete(Topic).filter_by(chat_id=chat_id))


def move(session: Session, old_id: int, new_id: int) -> None:
    old = session.merge(Group(id=old_id))
    if old.admitted:
        session.merge(Group(id=new_id, title=old.title, admitted=True))
    old.admitted, old.title, old.moved_to = False, None, new_id
    for posting in session.scalars(select(Posting).filter_by(chat_id=old_id)).all():
        session.merge(Posting(series=posting.series, chat_id=new_id))
        session.delete(posting)


def see_topic(session: Session, chat_id: int, topic_id: int, name: str, rename: bool) -> None:
    """A message in a topic carries the name that the topic had at first."""
    known = session.get(Topic, (chat_id, topic_id))
    name = known.name if known and not rename else name
    session.merge(Topic(chat_id=chat_id, id=topic_id, name=name, seen_at=time.time()))


def topics(session: Session, chat_id: int) -> dict[int, str]:
    latest = select(Topic).filter_by(chat_id=chat_id).order_by(Topic.seen_at.desc())
    return {topic.id: topic.name for topic in session.scalars(latest.limit(_TOPICS_SHOWN))}

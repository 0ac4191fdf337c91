"""The messages that stories became in groups. Only their ids are kept."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from bot.storage.models import Exclusion, PostedPart, Reader, ReadReceipt, StoryRecord
from bot.values import Posted


def add(session: Session, series: bytes, posted: Posted) -> None:
    """Unless the story has ended meanwhile."""
    story = session.get(StoryRecord, series, with_for_update=True)
    if story and not story.ended:
        session.merge(PostedPart(series=series, **posted._asdict()))


def of_story(session: Session, series: bytes) -> tuple[Posted, ...]:
    columns = [getattr(PostedPart, name) for name in Posted._fields]
    found = select(*columns).filter_by(series=series).order_by(PostedPart.part)
    return tuple(Posted(*row) for row in session.execute(found))


def since(session: Session, moment: float) -> set[tuple[bytes, float]]:
    """The story and the time of each part that has been posted since then."""
    recent = select(PostedPart.series, PostedPart.at).where(PostedPart.at > moment)
    return {(row.series, row.at) for row in session.execute(recent)}


def unread(session: Session, user_id: int, chat_ids: list[int], moment: float) -> list[bytes]:
    """Others' stories for the user since then, in the order in which they were sent.

    Only the circle's may be in other groups than these.
    """
    named, left_out = (select(t.series).filter_by(user_id=user_id) for t in (Reader, Exclusion))
    read = select(ReadReceipt.series).filter_by(user_id=user_id)
    found = (
        select(PostedPart.series)
        .join(StoryRecord)
        .where(PostedPart.chat_id.in_(chat_ids) | StoryRecord.for_circle, PostedPart.at > moment)
        .where(StoryRecord.author_id != user_id, PostedPart.series.not_in(read))
        .where(
            ~StoryRecord.named | PostedPart.series.in_(named), PostedPart.series.not_in(left_out)
        )
    )
    return list(dict.fromkeys(session.scalars(found.order_by(StoryRecord.created_at))))


def move(session: Session, old_id: int, new_id: int) -> None:
    """An old group's message ids mean other messages in the new one."""
    for old in session.scalars(select(PostedPart).filter_by(chat_id=old_id)).all():
        if session.get(PostedPart, (old.series, new_id, old.part)):
            session.delete(old)
        else:
            old.chat_id, old.message_id = new_id, None


def drop(session: Session, series: bytes, chat_id: int) -> bool:
    """Its message is gone. Its group is kept, for the replies of those who have a copy.

    False if that was known already.
    """
    gone = update(PostedPart).filter_by(series=series, chat_id=chat_id).where(PostedPart.at > 0)
    return bool(
        session.scalars(gone.values(message_id=None, at=0).returning(PostedPart.part)).all()
    )

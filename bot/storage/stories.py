"""Stories: their rows, their terms, and their end."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from typing import Literal

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from bot.storage import macs, posts
from bot.storage.models import (
    ConversationEntry,
    Exclusion,
    Key,
    Mac,
    PartRow,
    PostedPart,
    Posting,
    Reader,
    ReadReceipt,
    RequestRow,
    StoryRecord,
)
from bot.values import Policy, StoredStory
from stega_core import Row

Ending = Literal["revoked", "expired", "read"]

_RESTART_SECONDS = 60  # How long a claim is waited for once its process has gone.
_DIGESTS_PER_QUERY = 900  # Under every database's limit on parameters.


def add(
    session: Session,
    rows: Sequence[Row],
    author_id: int | None,
    terms: Policy,
    locked: bool,
    label: bytes | None = None,
    for_circle: bool = False,
    sent_at: float = 0,
) -> None:
    series = rows[0].series
    session.merge(Key(id=rows[0].key_id))
    story = StoryRecord(series=series, author_id=author_id, locked=locked, label=label)
    story.created_at = story.shared_at = sent_at or time.time()
    story.for_circle = for_circle
    session.add(story)
    session.flush()
    session.add_all(PartRow(**asdict(row)) for row in rows)
    _set_terms(session, story, terms)
    macs.put(session, *_access(session, story), series)


def add_part(session: Session, row: Row) -> None:
    """To a story that is told a part at a time, unless it has ended."""
    with _changing(session, row.series) as story:
        if story:
            session.merge(PartRow(**asdict(row)))


def _row(part: PartRow) -> Row:
    return Row(**{field.name: getattr(part, field.name) for field in fields(Row)})


def rows_with(session: Session, digests: Iterable[bytes]) -> list[Row]:
    wanted, found = list(digests), set[Row]()
    for start in range(0, len(wanted), _DIGESTS_PER_QUERY):
        some = wanted[start : start + _DIGESTS_PER_QUERY]
        for column in (PartRow.digest, PartRow.spare_digest):
            found.update(map(_row, session.scalars(select(PartRow).where(column.in_(some)))))
    return list(found)


def _current(session: Session, series: bytes) -> StoryRecord | None:
    """The story, locked for this transaction, and ended if its time is up."""
    story = session.get(StoryRecord, series, with_for_update=True)
    if story and story.expires_at and story.expires_at <= time.time():
        _end(session, story, "expired")
    return story


def _readers(session: Session, series: bytes) -> list[int]:
    return sorted(session.scalars(select(Reader.user_id).filter_by(series=series)))


def _excluded(session: Session, series: bytes) -> list[int]:
    return sorted(session.scalars(select(Exclusion.user_id).filter_by(series=series)))


def _groups(session: Session, series: bytes) -> list[int]:
    return sorted(session.scalars(select(Posting.chat_id).filter_by(series=series)))


def _access(session: Session, story: StoryRecord) -> tuple[str, list[object]]:
    """The subject and the claim of its signature. An earlier release's claim is shorter."""
    claim: list[object] = [
        *(story.author_id, story.lifetime, story.expires_at, story.read_once, story.protected),
        *(story.named, story.locked, story.claimed_by, story.claimed_for),
        *(_readers(session, story.series), _groups(session, story.series)),
    ]
    later = [story.attributed, _excluded(session, story.series), story.label and story.label.hex()]
    if any(later):
        claim += later
    if story.shared_at is not None:
        claim += [story.shared_at, story.for_circle]
    return f"story {story.series.hex()}", claim


@contextmanager
def _changing(session: Session, series: bytes) -> Iterator[StoryRecord | None]:
    """The story, if it is open and as it was signed. It is then signed as the block leaves it."""
    story = _current(session, series)
    if story is None or story.ended or not macs.check(session, *_access(session, story)):
        yield None
    else:
        yield story
        macs.put(session, *_access(session, story), series)


def get(session: Session, series: bytes) -> StoredStory | None:
    story = _current(session, series)
    if story is None:
        return None
    parts = session.scalars(select(PartRow).filter_by(series=series).order_by(PartRow.part))
    signed = macs.check(session, *_access(session, story))
    return StoredStory(
        series=series,
        author_id=story.author_id,
        created_at=story.created_at,
        shared_at=story.shared_at or 0,
        for_circle=story.shared_at is not None and bool(story.for_circle),
        expires_at=story.expires_at,
        terms=Policy(
            readers=tuple(_readers(session, series)) if story.named else None,
            excluded=tuple(_excluded(session, series)),
            unnamed=not story.attributed,
            lifetime=story.lifetime,
            read_once=story.read_once,
            protected=story.protected,
        ),
        locked=story.locked,
        ended=story.ended or (None if signed else "unsigned"),
        rows=tuple(map(_row, parts)),
        groups=frozenset(_groups(session, series)),
        read_by=tuple(session.scalars(select(ReadReceipt.user_id).filter_by(series=series))),
        posts=posts.of_story(session, series),
        label=story.label,
    )


def by_author(session: Session, author_id: int, skip: int, count: int) -> list[StoredStory]:
    newest = (
        select(StoryRecord.series)
        .filter_by(author_id=author_id)
        .order_by(StoryRecord.created_at.desc())
    )
    found = session.scalars(newest.offset(skip).limit(count)).all()
    return [record for series in found if (record := get(session, series))]


def set_terms(session: Session, series: bytes, terms: Policy) -> None:
    with _changing(session, series) as story:
        if story:
            _set_terms(session, story, terms)


def _set_terms(session: Session, story: StoryRecord, terms: Policy) -> None:
    if terms.lifetime != story.lifetime:
        story.expires_at = time.time() + terms.lifetime if terms.lifetime else None
    story.lifetime, story.read_once, story.protected = (
        terms.lifetime,
        terms.read_once,
        terms.protected,
    )
    story.named, story.attributed = terms.readers is not None, not terms.unnamed
    for table, users in ((Reader, terms.readers or ()), (Exclusion, terms.excluded)):
        session.execute(delete(table).filter_by(series=story.series))
        session.add_all(table(series=story.series, user_id=user) for user in set(users))


def lock(session: Session, rows: Sequence[Row]) -> bool:
    """Replaces the salts with those of `rows`, unless a passphrase seals them already."""
    with _changing(session, rows[0].series) as story:
        if story is None or story.locked:
            return False
        story.locked = True
        for row in rows:
            part = update(PartRow).filter_by(series=row.series, part=row.part)
            session.execute(part.values(salt=row.salt))
        return True


def add_posting(session: Session, series: bytes, chat_id: int) -> bool:
    """False if the story has ended."""
    with _changing(session, series) as story:
        if story is None:
            return False
        if not (_groups(session, series) or (story.for_circle and story.named)):
            story.shared_at = time.time()
        session.merge(Posting(series=series, chat_id=chat_id))
        return True


def move_postings(session: Session, old_id: int, new_id: int) -> None:
    for posting in session.scalars(select(Posting).filter_by(chat_id=old_id)).all():
        with _changing(session, posting.series) as story:
            if story:
                session.merge(Posting(series=posting.series, chat_id=new_id))
                session.delete(posting)
    posts.move(session, old_id, new_id)


def forget(session: Session, user_id: int) -> None:
    """Erases the user's stories, and takes the user out of everyone else's.

    An exclusion stays, or else asking to be forgotten would let them in.
    """
    session.execute(delete(StoryRecord).filter_by(author_id=user_id))
    naming = select(Reader.series).filter_by(user_id=user_id)
    claimed = select(StoryRecord.series).filter_by(claimed_by=user_id)
    for series in session.scalars(naming.union(claimed)).all():
        with _changing(session, series):
            session.execute(delete(Reader).filter_by(series=series, user_id=user_id))
            theirs = update(StoryRecord).filter_by(series=series, claimed_by=user_id)
            session.execute(theirs.values(claimed_by=None))


def end(session: Session, series: bytes, ending: Ending) -> None:
    if story := _current(session, series):
        _end(session, story, ending)


def revoke_all(session: Session, author_id: int | None) -> None:
    """With no author, every user's."""
    authors = StoryRecord.author_id == author_id if author_id else StoryRecord.author_id > 0
    for series in session.scalars(
        select(StoryRecord.series).where(authors).filter_by(ended=None)
    ).all():
        end(session, series, "revoked")


def _end(session: Session, story: StoryRecord, ending: Ending) -> None:
    """Without its salts the story is dead, even for someone with the master key."""
    story.ended = story.ended or ending
    story.expires_at = story.claimed_by = story.claimed_for = story.label = None
    for table in (PartRow, ConversationEntry, Reader, Exclusion, Posting, PostedPart, Mac):
        session.execute(delete(table).filter_by(series=story.series))


def erase(session: Session, series: bytes) -> None:
    """Leaves no trace of it."""
    session.execute(delete(ConversationEntry).filter_by(series=series))
    session.execute(delete(StoryRecord).filter_by(series=series))


def expire(session: Session) -> None:
    for series in session.scalars(
        select(StoryRecord.series).where(StoryRecord.expires_at <= time.time())
    ).all():
        _current(session, series)


def claim(session: Session, series: bytes, user_id: int | None, request_id: str) -> bool | None:
    """Whether a single reading is left for this request, or None while another is trying for it.

    With no `user_id`, the reader is at the command line.

    A claim that outlives its request marks a delivery that may have arrived. Only the same person
    may then try again.
    """
    with _changing(session, series) as story:
        if story is None:
            return False
        if user_id and user_id == story.author_id:
            return True
        if not story.read_once:
            return True
        if story.claimed_for not in (None, request_id):
            rival = session.get(RequestRow, story.claimed_for)
            if rival and (rival.held_until or 0) > time.time() - _RESTART_SECONDS:
                return None
            if user_id is None or story.claimed_by != user_id:
                return False
        story.claimed_by, story.claimed_for = user_id, request_id
        return True


def release(session: Session, series: bytes, request_id: str) -> None:
    with _changing(session, series) as story:
        if story and story.claimed_for == request_id:
            story.claimed_by = story.claimed_for = None


def note_reading(session: Session, series: bytes, user_id: int | None) -> None:
    """The author knows the secret, so their own reading doesn't count."""
    story = _current(session, series)
    if story is None or (user_id and user_id == story.author_id):
        return
    if user_id:
        session.merge(ReadReceipt(series=series, user_id=user_id))
    if story.read_once:
        _end(session, story, "read")

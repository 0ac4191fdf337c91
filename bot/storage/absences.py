"""When people and groups were not there. A story that was shared then doesn't open for them."""

import json
import math
import time
from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.storage import macs
from bot.storage.models import Absence, Property

Period = tuple[float, float]
"""It ends at infinity until a bot sees the person come back."""

_BEGUN = "absences are kept"
_MOST_PERIODS = 20


def _get(session: Session, chat_id: int, user_id: int) -> list[Period]:
    """A record that was tampered with says that they came just now."""
    for _ in range(2):  # Another bot may have added the first record between the two reads.
        found = session.get(Absence, (chat_id, user_id), with_for_update=True)
        signed = macs.check(session, f"absence {chat_id} {user_id}", found and found.periods)
        if found and signed:
            return [(start, end) for start, end in json.loads(found.periods)]
        if found is None and signed is None:
            return []
    return [(0, time.time())]


def _put(session: Session, chat_id: int, user_id: int, periods: list[Period]) -> None:
    if len(periods) > _MOST_PERIODS:
        periods = [(periods[0][0], periods[1][1]), *periods[2:]]
    session.merge(Absence(chat_id=chat_id, user_id=user_id, periods=json.dumps(periods)))
    macs.put(session, f"absence {chat_id} {user_id}", json.dumps(periods))


def was_there(session: Session, moment: float, *, chat_id: int = 0, user_id: int = 0) -> bool:
    """For someone who is there now. If no bot saw them come back, they count as just back."""
    periods = _get(session, chat_id, user_id)
    if periods and periods[-1][1] == math.inf:
        periods[-1] = (periods[-1][0], time.time())
        _put(session, chat_id, user_id, periods)
    return not any(start <= moment < end for start, end in periods)


def was_open_to_members(session: Session, moment: float, user_id: int) -> bool:
    """Whether being in an admitted group would then have admitted this user."""
    return was_there(session, moment) and was_there(
        session, moment, chat_id=user_id, user_id=user_id
    )


def was_in_group(session: Session, moment: float, chat_id: int, user_id: int) -> bool:
    """Whether the group was admitted then, with this user in it."""
    return all(was_there(session, moment, chat_id=chat_id, user_id=user) for user in (0, user_id))


def note_now(session: Session, present: bool, *, chat_id: int = 0, user_id: int = 0) -> None:
    note_change(session, chat_id, user_id, time.time(), present)


def note_change(session: Session, chat_id: int, user_id: int, date: float, joined: bool) -> None:
    """`date` is Telegram's, in whole seconds. Several bots may each hear of one change twice."""
    periods = _get(session, chat_id, user_id)
    start, end = periods[-1] if periods else (0, 0)
    at = max(date, min(time.time(), date + 1))
    if joined and end == math.inf and start < date + 1:
        periods[-1] = (start, at)
    elif joined and end < date:  # Nobody saw them leave, so it may have been at once.
        periods.append((end, at))
    elif not joined and end < date + 1:
        periods.append((at, math.inf))
    _put(session, chat_id, user_id, periods)


def note_start(
    session: Session, user_ids: Iterable[int], chat_ids: Iterable[int], was_disguised: bool
) -> None:
    """Takes all whom the settings, ownership and the owner's groups now let in.

    At the first start, they were there all along.
    """
    present = {*((0, user) for user in user_ids), *((chat, 0) for chat in chat_ids)}
    if session.get(Property, _BEGUN) is None:
        session.add(Property(name=_BEGUN, value=""))
        if was_disguised:
            _put(session, 0, 0, [(0, time.time())])
        for key in present:
            _put(session, *key, _get(session, *key))
    listed = select(Absence.chat_id, Absence.user_id).where(
        (Absence.chat_id == 0) != (Absence.user_id == 0)
    )
    known = {(row.chat_id, row.user_id) for row in session.execute(listed)}
    for chat_id, user_id in present | known:
        periods = _get(session, chat_id, user_id)
        was_present = (chat_id, user_id) in known and not (periods and periods[-1][1] == math.inf)
        if was_present != (is_present := (chat_id, user_id) in present):
            note_now(session, is_present, chat_id=chat_id, user_id=user_id)


def move(session: Session, old_id: int, new_id: int) -> None:
    """A group has become a supergroup."""
    for user_id in session.scalars(select(Absence.user_id).filter_by(chat_id=old_id)).all():
        both = {*_get(session, old_id, user_id), *_get(session, new_id, user_id)}
        _put(session, new_id, user_id, sorted(both))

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
    found = session.get(Absence, (chat_id, user_id))
    signed = macs.check(session, f"absence {chat_id} {user_id}", found and found.periods)
    if found and signed:
        return [(start, end) for start, end in json.loads(found.periods)]
    return [] if found is None and signed is None else [(0, time.time())]


def _put(session: Session, chat_id: int, user_id: int, periods: list[Period]) -> None:
    if len(periods) > _MOST_PERIODS:
        periods = [(periods[0][0], periods[1][1]), *periods[2:]]
    session.merge(Absence(chat_id=chat_id, user_id=user_id, periods=json.dumps(periods)))
    macs.put(session, f"absence {chat_id} {user_id}", json.dumps(periods))


def was_there(session: Session, moment: float, *, chat_id: int = 0, user_id: int = 0) -> bool:
    """For someone who is there now. If no bot saw them come back, it can't say since when."""
    return not any(
        start <= moment < end < math.inf for start, end in _get(session, chat_id, user_id)
    )


def was_in_group(session: Session, moment: float, chat_id: int, user_id: int) -> bool:
    """Whether the group was admitted then, with this user in it."""
    return all(was_there(session, moment, chat_id=chat_id, user_id=user) for user in (0, user_id))


def note_admission(session: Session, *, chat_id: int = 0, user_id: int = 0) -> None:
    _put(session, chat_id, user_id, [(0, time.time())])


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


def note_settings(session: Session, user_ids: Iterable[int], chat_ids: Iterable[int]) -> None:
    """Those in the settings at the first start were there all along."""
    periods = [(0.0, time.time())] if session.get(Property, _BEGUN) else []
    session.merge(Property(name=_BEGUN, value=""))
    for chat_id, user_id in [*((0, user) for user in user_ids), *((chat, 0) for chat in chat_ids)]:
        if session.get(Absence, (chat_id, user_id)) is None:
            _put(session, chat_id, user_id, periods)


def move(session: Session, old_id: int, new_id: int) -> None:
    """A group has become a supergroup."""
    for user_id in session.scalars(select(Absence.user_id).filter_by(chat_id=old_id)).all():
        both = {*_get(session, old_id, user_id), *_get(session, new_id, user_id)}
        _put(session, new_id, user_id, sorted(both))

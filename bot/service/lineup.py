"""Which waiting secret a group's next story takes, and how long one is likely to wait."""

import math
import time
from collections.abc import Collection
from itertools import islice

from sqlalchemy.orm import Session

from bot.service import times
from bot.storage import groups, limits, waiting
from bot.values.cover import WaitingSecret

LEAD_SECONDS = 120
"""A daily story is written this long before its time."""
_COUNTED_SECONDS = 7 * 86400
_SHORTEST_SPAN = 3600
"""So that two stories in a minute don't promise one a minute."""


def in_group(session: Session, chat_id: int) -> list[WaitingSecret]:
    """In the order in which they were sent."""
    here = groups.current_id(session, chat_id)
    return [k for k in waiting.find(session) if groups.current_id(session, k.place.chat_id) == here]


def next_for(
    session: Session, chat_id: int, asker_id: int, circle: Collection[int]
) -> WaitingSecret | None:
    """The one that has queued longest, unless the asker has one of their own.

    An author's secrets for the same readers never overtake each other. A conversation has one
    story on its way at a time, since two might be posted in either order.
    """
    queue = [kept for kept in in_group(session, chat_id) if kept.author_id in circle]
    free = {kept.series for kept in waiting.find(session, request_id=None)}
    busy = {kept.members for kept in queue if kept.series not in free}
    oldest = {(kept.author_id, kept.members): kept for kept in reversed(queue)}
    ready = [kept for kept in queue if kept.series in free and kept in oldest.values()]
    # An unnamed secret in its author's own story would name them.
    own = [kept for kept in ready if kept.author_id == asker_id and not kept.terms.unnamed]
    others = [kept for kept in ready if kept.author_id != asker_id and kept.members not in busy]
    return min(own or others, key=lambda kept: kept.queued_at, default=None)


def _counter(session: Session, chat_id: int) -> str:
    return f"stories in {groups.current_id(session, chat_id)}"


def count_story(session: Session, chat_id: int, request_id: str) -> None:
    """One that a member asked for."""
    limits.count(session, _counter(session, chat_id), _COUNTED_SECONDS, f"told {request_id}")


def likely_wait(session: Session, kept: WaitingSecret) -> float:
    """Seconds until its last part, by the daily stories or else last week's rate of asking.

    It is infinite where there is neither.
    """
    now, chat_id, needed = time.time(), kept.place.chat_id, kept.parts_left
    for other in in_group(session, chat_id):
        if (other.author_id, other.members) == (kept.author_id, kept.members):
            needed += other.parts_left if other.sent_at < kept.sent_at else 0
        else:  # The two take turns.
            turns = kept.parts_left if other.queued_at < kept.queued_at else kept.parts_left - 1
            needed += min(other.parts_left, turns)
    waits = [math.inf]
    if asked := limits.times(session, _counter(session, chat_id), _COUNTED_SECONDS):
        waits.append(needed * max(now - min(asked), _SHORTEST_SPAN) / len(asked))
    for daily in groups.schedules(session):
        if groups.current_id(session, daily.chat_id) == groups.current_id(session, chat_id):
            moments = times.after(now + LEAD_SECONDS, daily.times, daily.zone)
            waits.append(next(islice(moments, needed - 1, None)) - now)
    return min(waits)

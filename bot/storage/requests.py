"""The record of what each bot owes. A process holds a request while it is alive."""

import time
from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from bot.storage.models import JobRow, RequestRow

HOLD_SECONDS = 10
KEEP_SECONDS = 7 * 86400
_BRIEF_SECONDS = 900

_UNFINISHED = RequestRow.id.in_(select(JobRow.request_id))


def get(session: Session, request_id: str) -> RequestRow | None:
    return session.get(RequestRow, request_id, with_for_update=True)


def change(session: Session, request_id: str, /, **values: Any) -> bool:
    """False if the request is gone."""
    changing = update(RequestRow).filter_by(id=request_id).values(**values)
    return session.scalar(changing.returning(RequestRow.id)) is not None


def remove(session: Session, request_id: str) -> None:
    session.execute(delete(RequestRow).filter_by(id=request_id))


def unfinished(session: Session, /, *, told: bool = False, **conditions: Any) -> int:
    """The stories that a storyteller has been asked for are counted apart from all else."""
    kinds = RequestRow.kind == "story" if told else RequestRow.kind != "story"
    counting = select(func.count(RequestRow.id)).filter_by(**conditions).where(_UNFINISHED, kinds)
    return session.execute(counting).scalar_one()


def is_rewriting(session: Session, series: bytes) -> bool:
    rewrites = select(RequestRow.id).filter_by(kind="hide", series=series)
    return session.scalar(rewrites.limit(1)) is not None


def in_hand(session: Session, user_id: int, kind: str) -> list[RequestRow]:
    """Those that a running process holds."""
    held = select(RequestRow).filter_by(user_id=user_id, kind=kind)
    return list(session.scalars(held.where(RequestRow.held_until > time.time())))


def cancel(session: Session, /, **conditions: Any) -> int:
    """Work that is done is still delivered. So is a /story, which an outsider couldn't stop."""
    cancelling = (
        delete(RequestRow).filter_by(**conditions).where(_UNFINISHED, RequestRow.kind != "story")
    )
    return len(session.scalars(cancelling.returning(RequestRow.id)).all())


def hold(
    session: Session, bot_id: int, holder: str, active: Collection[str]
) -> list[tuple[str, int]]:
    """Renews the hold on the active requests, and takes over those that nobody holds."""
    now = time.time()
    held = update(RequestRow).values(holder=holder, held_until=now + HOLD_SECONDS)
    if active:
        ours = RequestRow.id.in_(active) & (RequestRow.holder == holder)
        session.execute(held.where(ours, RequestRow.held_until < now + HOLD_SECONDS * 0.7))
    lapsed = held.filter_by(bot_id=bot_id).where(RequestRow.held_until < now)
    taken = session.execute(lapsed.returning(RequestRow.id, RequestRow.user_id))
    return [(row.id, row.user_id) for row in taken]


def renew(session: Session, request_id: str, holder: str) -> bool:
    """False if the request is no longer this holder's."""
    held = update(RequestRow).filter_by(id=request_id, holder=holder)
    renewing = held.values(held_until=time.time() + HOLD_SECONDS)
    return session.scalar(renewing.returning(RequestRow.id)) is not None


def has_lapsed(session: Session, request_id: str) -> bool:
    lapsed = (
        select(RequestRow.id).filter_by(id=request_id).where(RequestRow.held_until < time.time())
    )
    return session.scalar(lapsed) is not None


def take_over(session: Session, request_id: str, bot_id: int, holder: str) -> bool:
    """From any bot that has stopped holding it, unless that bot has sent something for it."""
    now = time.time()
    lapsed = update(RequestRow).filter_by(id=request_id, sent="").where(RequestRow.held_until < now)
    taking = lapsed.values(bot_id=bot_id, holder=holder, held_until=now + HOLD_SECONDS)
    return session.scalar(taking.returning(RequestRow.id)) is not None


def let_go(session: Session, holder: str) -> None:
    held = update(RequestRow).filter_by(holder=holder).where(RequestRow.held_until.is_not(None))
    session.execute(held.values(held_until=0))


def wake(session: Session, bot_id: int, user_id: int) -> None:
    """Its user can be written to again."""
    parked = update(RequestRow).filter_by(bot_id=bot_id, user_id=user_id, held_until=None)
    session.execute(parked.values(held_until=0))


def sweep(session: Session) -> None:
    """A story that no bot has begun to post goes early, and so frees the secret that it took."""
    now = time.time()
    unposted = (
        (RequestRow.kind == "story") & (RequestRow.sent == "") & (RequestRow.held_until < now)
    )
    overdue = (unposted | (RequestRow.kind == "fetch")) & (
        RequestRow.created_at < now - _BRIEF_SECONDS
    )
    session.execute(
        delete(RequestRow).where(overdue | (RequestRow.created_at < now - KEEP_SECONDS))
    )

"""The queue of model work. A process holds its jobs as a bot holds its requests."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import LargeBinary, func, select, update
from sqlalchemy.orm import Session

from bot.storage.models import JobRow, RequestRow
from bot.storage.requests import HOLD_SECONDS
from bot.values import Standing

_KEY_ID = func.substr(RequestRow.work, 1, 8, type_=LargeBinary).label("key_id")
_QUEUE = (
    select(
        *JobRow.__table__.columns, RequestRow.bot_id, RequestRow.user_id, RequestRow.kind, _KEY_ID
    )
    .join(RequestRow)
    .order_by(RequestRow.created_at)
)


@dataclass
class Taker:
    """A process that takes jobs."""

    name: str
    places: int
    """For each kind."""
    key_ids: Collection[str]
    """A job that is sealed under any other key waits for a process that has it."""
    may_take_over: Callable[[], bool]
    bot_id: int | None = None
    """If it takes only one bot's."""


def hold(
    session: Session, taker: Taker, progress: Mapping[str, float]
) -> tuple[dict[str, int], bool]:
    """Renews the taker's hold on its jobs, and takes free ones.

    It gives all that are now held, with how often each has been started, and whether any waits
    under a key that the taker lacks.
    """
    queue = [
        job for job in session.execute(_QUEUE) if job.lane or taker.bot_id in (None, job.bot_id)
    ]
    now, lanes = time.time(), {job.lane for job in queue}
    held = {job.request_id: job.starts for job in queue if job.worker == taker.name}
    used = Counter(job.kind for job in queue if job.request_id in held)
    for job in queue:
        lane, name = f"{job.user_id} {job.kind}", job.request_id
        unchanged = update(JobRow).filter_by(request_id=name, held_until=job.held_until)
        holding = unchanged.values(worker=taker.name, held_until=now + HOLD_SECONDS, lane=lane)
        if name in held:
            if job.held_until < now + HOLD_SECONDS - 1:
                session.execute(holding.values(progress=progress.get(name, 0)))
        elif (
            taker.bot_id in (None, job.bot_id)
            and job.key_id.hex() in taker.key_ids
            and (job.worker is None or (job.held_until < now and taker.may_take_over()))
            and used[job.kind] < taker.places
            and (job.lane or lane not in lanes)
            and session.scalar(
                holding.values(progress=0, starts=JobRow.starts + 1).returning(JobRow.lane)
            )
        ):
            held[name] = job.starts + 1
            used[job.kind] += 1
            lanes.add(lane)
    return held, any(job.worker is None and job.key_id.hex() not in taker.key_ids for job in queue)


def let_go(session: Session, name: str) -> None:
    """A start that ends so doesn't count against its job."""
    own = update(JobRow).filter_by(worker=name)
    session.execute(own.values(worker=None, lane=None, progress=None, starts=JobRow.starts - 1))


def standings(session: Session) -> dict[str, Standing]:
    found, waiting = {}, 0
    for job in session.execute(_QUEUE):
        waiting += job.progress is None
        found[job.request_id] = Standing(waiting, job.progress)
    return found

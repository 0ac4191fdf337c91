"""The queue of model work. A process holds its jobs as a bot holds its requests."""

import time
from collections import Counter
from collections.abc import Collection, Mapping

from sqlalchemy import LargeBinary, func, select, update
from sqlalchemy.orm import Session

from bot.storage.models import Job, Request
from bot.storage.requests import HOLD_SECONDS
from bot.values import Standing

_QUEUE = (
    select(*Job.__table__.columns, Request.bot_id, Request.user_id, Request.kind)
    .add_columns(func.substr(Request.work, 1, 8, type_=LargeBinary).label("key_id"))
    .join(Request)
    .order_by(Request.created_at)
)


def hold(
    session: Session,
    worker: str,
    progress: Mapping[str, float],
    places: int,
    bot_id: int | None,
    key_ids: Collection[str],
) -> dict[str, int]:
    """Renews the worker's hold on its jobs, and takes free ones, up to `places` of each kind.

    It gives all that the worker now holds, with how often each has been started. A job that is
    sealed under a key that it lacks waits for another.
    """
    now, queue = time.time(), session.execute(_QUEUE).all()
    held = {job.request_id: job.starts for job in queue if job.worker == worker}
    used = Counter(job.kind for job in queue if job.worker == worker)
    lanes = {job.lane for job in queue}
    for job in queue:
        lane, name = f"{job.user_id} {job.kind}", job.request_id
        unchanged = update(Job).filter_by(request_id=name, held_until=job.held_until)
        holding = unchanged.values(worker=worker, held_until=now + HOLD_SECONDS, lane=lane)
        if name in held:
            if job.held_until < now + HOLD_SECONDS - 1:
                session.execute(holding.values(progress=progress.get(name, 0)))
        elif (
            bot_id in (None, job.bot_id)
            and job.key_id.hex() in key_ids
            and job.held_until < now
            and used[job.kind] < places
            and (job.lane or lane not in lanes)
            and session.scalar(
                holding.values(progress=0, starts=Job.starts + 1).returning(Job.lane)
            )
        ):
            held[name] = job.starts + 1
            used[job.kind] += 1
            lanes.add(lane)
    return held


def let_go(session: Session, worker: str) -> None:
    session.execute(update(Job).filter_by(worker=worker).values(held_until=0))


def standings(session: Session) -> dict[str, Standing]:
    found, waiting = {}, 0
    for job in session.execute(_QUEUE):
        waiting += job.progress is None
        found[job.request_id] = Standing(waiting, job.progress)
    return found

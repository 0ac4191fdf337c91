"""The life of a request: it is recorded before anything is deleted, and kept until delivered."""

import secrets
import time
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter
from sqlalchemy.orm import Session

from bot.errors import Refused
from bot.service.access import OPERATOR
from bot.service.caller import Caller, Instance
from bot.service.deployment import Deployment
from bot.storage import deletions, events, limits, people, requests, updates
from bot.storage.models import JobRow, RequestRow
from bot.values.work import Dictate, Hide, Notice, Outcome, Post, Reveal, Tell, Work

_STORY_QUEUE = 20
MAX_STARTS = 8
"""Work that has been cut off this often may be what kills the process."""

_WORK: TypeAdapter[Work] = TypeAdapter(
    Annotated[Work, Field(discriminator="kind")], config=ConfigDict(hide_input_in_errors=True)
)


def sealed_for(request_id: str, user_id: int) -> str:
    return f"request {request_id} of {user_id}"


class Pending:
    """A recorded request. Its work and outcome raise ForeignSeal where the key is lacking."""

    def __init__(self, deployment: Deployment, row: RequestRow) -> None:
        self._deployment, self._row = deployment, row
        self.id, self.user_id, self.kind = row.id, row.user_id, row.kind
        self.status_message, self.sending = row.status_message, row.sending
        self.sent = [int(number) for number in row.sent.split()]

    @cached_property
    def work(self) -> Work:
        return _WORK.validate_json(self._unseal(self._row.work))

    @cached_property
    def outcome(self) -> Outcome | None:
        sealed = self._row.outcome
        return Outcome.model_validate_json(self._unseal(sealed)) if sealed else None

    def _unseal(self, sealed: bytes) -> bytes:
        return self._deployment.keyring.unseal(sealed, sealed_for(self.id, self.user_id))

    async def note(self, **values: Any) -> bool:
        """Records these and the messages sent so far. False if the request is gone."""
        values["sent"] = " ".join(map(str, self.sent))
        return await self._deployment.database.call(requests.change, self.id, **values)

    async def answer(self, outcome: Outcome) -> None:
        """Leaves the outcome for the bot that asked, which closes the request."""
        sealed = self._deployment.keyring.seal(outcome.dump(), sealed_for(self.id, self.user_id))
        await self.note(outcome=sealed, held_until=None)

    async def close(self) -> None:
        await self._deployment.database.call(requests.remove, self.id)


async def load(deployment: Deployment, request_id: str) -> Pending | None:
    row = await deployment.database.call(requests.get, request_id)
    return Pending(deployment, row) if row else None


async def accept(caller: Caller, work: Work, discard: Sequence[int] = ()) -> None:
    """`discard` are the user's private messages that held it. A repeated id does nothing."""
    await caller.db.call(record, caller, work, discard)
    caller.instance.deliver(caller.id, caller.user_id)


def record(session: Session, caller: Caller, work: Work, discard: Sequence[int] = ()) -> bool:
    """False for a repeat."""
    if session.get(RequestRow, caller.id) or events.happened(session, caller.id):
        return False
    work = work.model_copy(update={"topic": caller.topic, "disguised": caller.disguised})
    instance, now, for_model = (
        caller.instance,
        time.time(),
        isinstance(work, Hide | Reveal | Dictate | Tell),
    )
    if isinstance(work, Tell):
        _check_story_limits(session, caller)
    elif for_model:
        _check_limits(session, caller)
        if not (isinstance(work, Reveal) and work.passed):  # One tap counts once.
            _pace(session, caller, 1)
    request = _request(caller.deployment, caller.id, instance.bot_id, caller.user_id, work)
    request.holder, request.held_until = instance.holder, now + requests.HOLD_SECONDS
    session.add(request)
    session.flush()
    if for_model:
        session.add(JobRow(request_id=caller.id))
    deletions.schedule(session, instance.bot_id, caller.user_id, discard, seconds=2)
    updates.finish(session, {caller.id, *caller.updates})  # So no repeat makes a second request.
    return True


def leave_for(
    session: Session, deployment: Deployment, bot_id: int, user_id: int, work: Work
) -> str:
    """Records a request for any bot of the deployment, which takes it up within a second."""
    session.add(_request(deployment, name := secrets.token_hex(16), bot_id, user_id, work))
    return name


def tell(session: Session, caller: Caller, user_id: int, notice: Notice) -> None:
    """Through a bot that can write to them."""
    bot_id = people.usual_bot(session, user_id) or caller.instance.bot_id
    leave_for(session, caller.deployment, bot_id, user_id, notice)


def _request(
    deployment: Deployment, name: str, bot_id: int, user_id: int, work: Work
) -> RequestRow:
    return RequestRow(
        id=name,
        bot_id=bot_id,
        user_id=user_id,
        kind=work.kind,
        series=work.series if isinstance(work, Hide | Reveal | Post) else None,
        created_at=time.time(),
        work=deployment.keyring.seal(work.dump(), sealed_for(name, user_id)),
        holder="",
        held_until=0,
    )


def _check_story_limits(session: Session, caller: Caller) -> None:
    """They are the same in the circle and outside it, and use up nothing of any other request's."""
    if caller.user_id == OPERATOR:  # A daily story.
        return
    counter, limit = (
        caller.deployment.keyring.alias("stories", caller.user_id),
        caller.deployment.settings.stories_per_hour,
    )
    if requests.unfinished(session, told=True) >= _STORY_QUEUE or not limits.spend(
        session, counter, limit, 3600, f"story {caller.id}"
    ):
        raise Refused("too_many_stories")


def _check_limits(session: Session, caller: Caller) -> None:
    settings = caller.deployment.settings
    if requests.unfinished(session, user_id=caller.user_id) >= settings.user_queue:
        raise Refused("own_queue_full", limit=settings.user_queue)
    if requests.unfinished(session) >= settings.total_queue:
        raise Refused("queue_full")


def _pace(session: Session, caller: Caller, cost: int) -> None:
    """A call is counted once, however many times it comes here."""
    counter, limit = (
        caller.deployment.keyring.alias("rate", caller.user_id),
        caller.deployment.settings.requests_per_minute,
    )
    for unit in range(min(cost, limit)):
        if not limits.spend(session, counter, limit, 60, f"rate {caller.id} {unit}"):
            raise Refused("too_many_requests")


async def pace(caller: Caller, text: str) -> None:
    """Counts a text before it is searched. A long one counts as several requests."""
    await caller.db.call(_pace, caller, 1 + len(text) // 100_000)


async def is_reading_inbox(caller: Caller) -> bool:
    rows = await caller.db.call(requests.in_hand, caller.user_id, "reveal")
    works = (Pending(caller.deployment, row).work for row in rows)
    return any(isinstance(work, Reveal) and work.passed for work in works)


async def cancel(caller: Caller, /, **conditions: Any) -> bool:
    return bool(await caller.db.call(requests.cancel, user_id=caller.user_id, **conditions))


async def wake(caller: Caller) -> None:
    """The user can be written to again."""
    await caller.db.call(requests.wake, caller.instance.bot_id, caller.user_id)


async def hold(instance: Instance, active: Collection[str], adopting: bool) -> None:
    """Keeps the active requests, and takes over those whose process has gone."""
    database, bot_id = instance.deployment.database, instance.bot_id * adopting
    for request_id, user_id in await database.call(requests.hold, bot_id, instance.holder, active):
        instance.deliver(request_id, user_id)


async def let_go(instance: Instance) -> None:
    await instance.deployment.database.call(requests.let_go, instance.holder)

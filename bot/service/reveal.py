"""Revealing: from a text to its secret, in the hands of someone who may read it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import stega_core
from bot.errors import MissingKey, NotSent, Refused, Stale, Unreachable, WrongLock
from bot.runtime.retries import patience
from bot.service import lookup, passphrase_lock, requests
from bot.service.access import OPERATOR
from bot.service.caller import Caller, Instance
from bot.service.deployment import Deployment, lacking_keys
from bot.settings.keyring import Keyring
from bot.storage import marks, people, stories
from bot.values import Place, StoredStory
from bot.values.conversation import Handoff, Step
from bot.values.work import Failure, Outcome, Reveal
from stega_core import Model, Row
from stega_core.errors import NoStory, SeveralSecrets
from stega_core.limits import check_text

_GUESS_MINUTES = 15
WRONG_PASSPHRASE = ("WrongLock", "WrongPassphrase")


@dataclass(frozen=True)
class NoSecret:
    """The one answer for an ordinary text and for a story that this user may not read."""

    ticket: str
    """For trying the text with a passphrase."""
    lacking_key: bool


@dataclass
class Handover:
    """A secret on its way. Whoever sends it notes the reader's name, and any send in doubt."""

    secret: bytes = field(repr=False)
    in_doubt: bool = False
    name: str = field(default="", repr=False)


@dataclass(frozen=True)
class Delivered:
    remarks: tuple[str, ...]


Started = Literal["queued", "needs_passphrase"] | NoSecret


async def start(caller: Caller, text: str, origin: Place | None = None) -> Started:
    found = await lookup.find(caller, text)
    if not found:
        return await _no_secret(caller, text)
    if len(found) > 1:
        raise SeveralSecrets
    [(story, parts)] = found.items()
    whole = await lookup.gather(caller, story, parts, text)
    if story.locked:
        await caller.conversation.put(Step(awaits="passphrase", text=whole, series=story.series))
        return "needs_passphrase"
    await requests.accept(caller, Reveal(text=whole, series=story.series, origin=origin))
    return "queued"


async def _no_secret(caller: Caller, text: str) -> NoSecret:
    lacking = await caller.db.call(lacking_keys, caller.deployment.keyring)
    ticket = await caller.conversation.put_off(Handoff(kind="passphrase", text=text))
    return NoSecret(ticket, bool(lacking))


async def ask_passphrase(caller: Caller, ticket: str) -> Started:
    handoff = await caller.conversation.get(Handoff, ticket)
    if handoff is None or handoff.kind != "passphrase":
        raise Stale
    await caller.conversation.put(Step(awaits="passphrase", text=handoff.text))
    return "needs_passphrase"


async def guess(caller: Caller, step: Step, passphrase: str, discard: Sequence[int] = ()) -> None:
    """It is counted before the answer is known, so that guesses can't be made in parallel."""
    if step.series and not await lookup.find(caller, step.text):  # Any more, since the question.
        raise Stale
    label, name = caller.deployment.keyring.alias("guess", caller.user_id), f"guess {caller.id}"
    limit = caller.deployment.settings.passphrase_attempts
    try:
        if not await caller.db.call(marks.spend, label, limit, 60 * _GUESS_MINUTES, name):
            raise Refused("too_many_guesses", minutes=_GUESS_MINUTES)
        work = Reveal(text=step.text, series=step.series, passphrase=passphrase)
        await requests.accept(caller, work, discard)
    except Refused:
        await caller.db.call(marks.unmark, name)
        raise


async def add_part(caller: Caller, step: Step, part: str) -> Started:
    """Another part of a passphrase story, whose passphrase has opened one part already."""
    if await lookup.find(caller, part):
        await caller.conversation.drop(Step)
        return await start(caller, part)
    text = step.text if part in step.text else f"{step.text}\n\n{part}"
    check_text(text)
    await caller.conversation.put(step.model_copy(update={"text": text}))
    await requests.cancel(caller, kind="reveal", series=None)  # This one has all that they had.
    await requests.accept(caller, Reveal(text=text, passphrase=step.passphrase))
    return "queued"


def read(deployment: Deployment, model: Model, work: Reveal) -> Outcome:
    """The model's part. It runs in a thread of its own."""
    if work.series is None:
        secret = stega_core.reveal_with_passphrase(model, work.passphrase or "", work.text)
        return Outcome(secret=secret)
    story = asyncio.run(deployment.database.call(stories.get, work.series))
    if story is None or story.ended:
        return Outcome()  # Its delivery is refused, with the same answer as for any other text.
    rows = _rows(deployment.keyring, [story], lambda: work.passphrase)
    return Outcome(secret=stega_core.reveal(model, deployment.keyring.keys, work.text, rows).secret)


def _rows(
    keyring: Keyring, found: Iterable[StoredStory], ask: Callable[[], str | None]
) -> list[Row]:
    rows: list[Row] = []
    for story in found:
        if not story.locked:
            rows += story.rows
        elif (passphrase := ask()) is None:
            raise WrongLock
        else:
            rows += passphrase_lock.unlock(keyring, story.rows, passphrase)
    return rows


async def deliver(
    caller: Caller,
    request: requests.Pending,
    work: Reveal,
    outcome: Outcome,
    send: Callable[[Handover], Awaitable[int]],
) -> Delivered | NoSecret | Failure:
    """`send` gives the id of the message that holds the secret."""
    if work.passphrase:
        await _after_guess(caller, work, outcome.failure)
    if outcome.failure:
        return outcome.failure
    handover = Handover(outcome.secret, request.sending and not request.sent)

    async def send_and_note() -> None:
        await request.note(sending=True)
        request.sent.append(await send(handover))
        await request.note()
        if work.series:
            await caller.db.call(people.remember, {caller.user_id: handover.name})

    if not (request.sent or await _hand_over(caller, work.series, handover, send_and_note)):
        return await _no_secret(caller, work.text)
    remarks = ["maybe_twice"] * handover.in_doubt
    if work.series:
        await caller.db.call(stories.note_reading, work.series, caller.user_id)
        await lookup.forget_parts(caller, work.series)
        story = await caller.db.call(stories.get, work.series)
        if story and story.terms.read_once:
            remarks.append("used_up" if story.ended else "author_read")
    return Delivered(tuple(remarks))


async def _after_guess(caller: Caller, work: Reveal, failure: Failure | None) -> None:
    if failure and failure.code in WRONG_PASSPHRASE:
        return
    await caller.db.call(marks.unmark, f"guess {caller.id}")
    step = await caller.conversation.step()
    if step is None or step.text != work.text:
        return
    if failure and failure.code == "MissingParts":
        await caller.conversation.put(
            Step(awaits="parts", text=work.text, passphrase=work.passphrase)
        )
    else:
        await caller.conversation.drop(Step)


async def _hand_over(
    caller: Caller, series: bytes | None, handover: Handover, send: Callable[[], Awaitable[object]]
) -> bool:
    """False if the story is not this user's to read. A send that surely failed uses up nothing."""
    if not handover.secret or (series and not await _claim(caller, series)):
        return False
    try:
        await send()
    except (Unreachable, NotSent, OSError):
        if series and not handover.in_doubt:
            await caller.db.call(stories.release, series, caller.id)
        raise
    return True


async def _claim(caller: Caller, series: bytes) -> bool:
    """Waits while a rival's delivery of a read-once secret may yet fail."""
    story, reader = await caller.db.call(stories.get, series), caller.user_id or None
    if story is None or not await caller.access.may_read(story):
        return False
    while (won := await caller.db.call(stories.claim, series, reader, caller.id)) is None:
        await asyncio.sleep(0.5)
    return won


def at_once(
    deployment: Deployment,
    text: str,
    model: Callable[[], Model],
    passphrase: Callable[[], str],
    write: Callable[[bytes], object],
) -> None:
    """For the operator, with no queue. The model and the passphrase are asked for if needed."""
    caller, keyring = Caller(Instance(deployment), OPERATOR), deployment.keyring
    with patience(0):
        if not (found := asyncio.run(lookup.find(caller, text))):
            raise MissingKey if deployment.lacking_keys() else NoStory
        rows = _rows(keyring, found, passphrase)
        opened = stega_core.reveal(model(), keyring.keys, text, rows)
        send = partial(asyncio.to_thread, write, opened.secret)
        if not asyncio.run(_hand_over(caller, opened.series, Handover(opened.secret), send)):
            raise NoStory
    deployment.database.run(stories.note_reading, opened.series, None)

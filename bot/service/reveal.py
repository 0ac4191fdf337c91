"""Revealing: from a text to its secret, in the hands of someone who may read it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from sqlalchemy.orm import Session

import stega_core
from bot.errors import MissingKey, NotSent, Refused, Stale, Unreachable, WrongLock
from bot.runtime.retries import patience
from bot.service import labels, lookup, passphrase_lock, requests, talk
from bot.service.access import OPERATOR
from bot.service.caller import Caller, Instance
from bot.service.deployment import Deployment, lacking_keys
from bot.storage import limits, people, stories
from bot.values import Label, Place, StoredStory
from bot.values.conversation import StoryParts
from bot.values.deferred import UnopenedText
from bot.values.questions import AskParts, AskPassphrase, Question
from bot.values.work import Failure, Outcome, Reveal
from stega_core import Row
from stega_core.errors import NoStory, RevealError, SeveralSecrets, WrongPassphrase
from stega_core.keys.passphrase import has_look_alikes
from stega_core.limits import check_text
from stega_core.story.progress import Progress

_GUESS_MINUTES = 15
_MOST_FOR_OPERATOR = 1000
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
    label: Label | None
    protected: bool
    confirm: Callable[[], Awaitable[object]]
    """To be awaited before each further try. It raises once the reader has lost access."""
    in_doubt: bool = False
    name: str = field(default="", repr=False)


class _Denied(Exception):
    """The caller may not have this secret, as things stand now."""


@dataclass(frozen=True)
class Delivered:
    remarks: tuple[str, ...]
    sender: talk.Sender | None = None
    """None if the author is unnamed."""
    answers: talk.Answered | None = None


Started = Literal["queued", "needs_passphrase"] | NoSecret


async def start(
    caller: Caller, text: str, origin: Place | None = None, passed: tuple[bytes, ...] = ()
) -> Started:
    """`passed` is given for a story that was fetched while all of the inbox is being read."""
    if not passed:
        await requests.pace(caller, text)
    found = await lookup.find(caller, text)
    if not found:
        return await _no_secret(caller, text)
    order = await lookup.in_order(caller, text, found)
    return await _queue(caller, text, found, order, origin, passed)


async def go_on(caller: Caller, work: Reveal) -> Started | None:
    """To the next story of the same text. One at a time keeps their order, and the queue short."""
    found = await lookup.find(caller, work.text) if work.then else []
    left = [match for series in work.then for match in found if match.story.series == series]
    return await _queue(caller.follow_up(), work.text, found, left, work.origin) if left else None


async def _queue(
    caller: Caller,
    text: str,
    found: list[lookup.Located],
    order: list[lookup.Located],
    origin: Place | None,
    passed: tuple[bytes, ...] = (),
) -> Started:
    first, then = order[0], tuple(match.story.series for match in order[1:])
    story, whole = first.story, await lookup.gather(caller, first, text)
    if story.locked:
        question = AskPassphrase(text=whole, series=story.series, then=then, passed=passed)
        await caller.conversation.put(question)
        return "needs_passphrase"
    others = tuple(other.series for other in _alike(first, found))
    work = Reveal(
        text=whole, series=story.series, others=others, then=then, passed=passed, origin=origin
    )
    await requests.accept(caller, work)
    return "queued"


def _alike(match: lookup.Located, found: list[lookup.Located]) -> list[StoredStory]:
    """Stories that start as this one does, any of which a damaged copy may be."""
    alike = [
        other.story for other in found if other is not match and other.digests <= match.digests
    ]
    return [story for story in alike[:3] if not story.locked]


async def _no_secret(caller: Caller, text: str) -> NoSecret:
    lacking = await caller.db.call(lacking_keys, caller.deployment.keyring)
    ticket = await caller.conversation.put_off(UnopenedText(text=text))
    return NoSecret(ticket, bool(lacking))


async def ask_passphrase(caller: Caller, ticket: str) -> Started:
    if (kept := await caller.conversation.get(UnopenedText, ticket)) is None:
        raise Stale
    await caller.conversation.put(AskPassphrase(text=kept.text))
    return "needs_passphrase"


async def guess(
    caller: Caller, question: AskPassphrase, passphrase: str, discard: Sequence[int] = ()
) -> None:
    """It is counted before the answer is known, so that guesses can't be made in parallel.

    A story that the user may not read any more is tried as any ordinary text is.
    """
    await requests.pace(caller, question.text)
    readable = question.series and question.series in {
        m.story.series for m in await lookup.find(caller, question.text)
    }
    counter, name = caller.deployment.keyring.alias("guess", caller.user_id), f"guess {caller.id}"
    limit = caller.deployment.settings.passphrase_attempts
    try:
        if not await caller.db.call(limits.spend, counter, limit, 60 * _GUESS_MINUTES, name):
            raise Refused("too_many_guesses", minutes=_GUESS_MINUTES)
        work = Reveal(
            text=question.text,
            series=question.series if readable else None,
            then=question.then,
            passed=question.passed,
            passphrase=passphrase,
        )
        await requests.accept(caller, work, discard)
    except Refused:
        await caller.db.call(limits.refund, name)
        raise


async def add_part(caller: Caller, question: AskParts, part: str) -> None:
    """Another part of a passphrase story, whose passphrase has opened one part already."""
    text = question.text if part in question.text else f"{question.text}\n\n{part}"
    check_text(text)
    await caller.conversation.put(question.model_copy(update={"text": text}))
    await requests.cancel(caller, kind="reveal", series=None)  # This one has all that they had.
    await requests.accept(caller, Reveal(text=text, passphrase=question.passphrase))


def stories_for(session: Session, work: Reveal) -> list[StoredStory]:
    found = (stories.get(session, series) for series in (work.series, *work.others) if series)
    return [story for story in found if story and not story.ended]


def read(
    deployment: Deployment, work: Reveal, living: list[StoredStory], progress: Progress
) -> Outcome:
    """The model's part. It runs in a thread of its own."""
    if work.series is None:
        phrase = work.passphrase or ""
        try:
            opened = stega_core.open_with_passphrase(
                deployment.shelf, phrase, work.text, progress=progress
            )
        except WrongPassphrase:  # Its cause would tell a story from an ordinary text.
            raise (
                WrongPassphrase(cause="typing") if has_look_alikes(phrase) else WrongPassphrase()
            ) from None
        return Outcome(secret=opened.secret, mended=opened.mended)
    if not living:
        return Outcome()  # Its delivery is refused, with the same answer as for any other text.
    return _open(deployment, work.text, living, lambda: work.passphrase, progress)


def _open(
    deployment: Deployment,
    text: str,
    candidates: Sequence[StoredStory],
    ask: Callable[[], str | None],
    progress: Progress | None = None,
) -> Outcome:
    keyring, rows = deployment.keyring, list[Row]()
    for story in candidates:
        if not story.locked:
            rows += story.rows
        elif (passphrase := ask()) is None:
            raise WrongLock
        else:
            rows += passphrase_lock.unlock(keyring, story.rows, passphrase)
    with deployment.reader(rows[0].fingerprint) as model:
        opened = stega_core.reveal(model, keyring.keys, text, rows, progress=progress)
    first = next(row for row in rows if row.series == opened.series)
    sealed = next(story.label for story in candidates if story.series == opened.series)
    label = labels.unseal(keyring, first, opened.secret, sealed)
    return Outcome(series=opened.series, secret=opened.secret, label=label, mended=opened.mended)


async def deliver(
    caller: Caller,
    request: requests.Pending,
    work: Reveal,
    outcome: Outcome,
    send: Callable[[Handover], Awaitable[int]],
) -> Delivered | NoSecret | Failure | Literal["read_already"]:
    """`send` gives the id of the message that holds the secret. Access is decided here."""
    series, remarks = outcome.series or work.series, ["mended"] if outcome.mended else []
    if work.origin:
        caller = replace(caller, here=work.origin.chat_id)
    story = await caller.db.call(stories.get, series) if series and request.sent else None
    messages = labels.messages(outcome.secret, outcome.label)
    try:
        for message in messages[len(request.sent) :]:
            story = await _confirm(caller, series)
            if work.passed and story and caller.user_id in story.read_by:
                return "read_already"
            if work.passphrase:
                await _after_guess(caller, work, outcome.failure)
            if outcome.failure:
                return outcome.failure
            if not message:
                raise _Denied
            protected, confirm = (
                bool(story and story.terms.is_protected),
                partial(_confirm, caller, series),
            )
            handover = Handover(message, outcome.label, protected, confirm, request.sending)
            async with _claimed(caller, series, partial(getattr, handover, "in_doubt")):
                await request.note(sending=True)
                try:
                    request.sent.append(await send(handover))
                finally:
                    request.sending = handover.in_doubt
            await request.note(sending=request.sending)
            if series:
                await caller.db.call(people.remember, {caller.user_id: handover.name})
    except _Denied:
        return await _no_secret(caller, work.text)
    sender = await talk.sender_of(caller, story) if story else None
    for message_id, message in zip(request.sent, messages, strict=False):
        if story and sender:
            sender = talk.quoting(caller, sender, story, message, outcome.label)
        await talk.note_answer(caller, message_id, sender)
    quote = outcome.label.answers if outcome.label else None
    answers = await talk.answered(caller, quote) if quote else None
    if series:
        await caller.db.call(stories.note_reading, series, caller.user_id)
        await caller.conversation.drop(StoryParts, series)
        story = await caller.db.call(stories.get, series)
        if story and story.terms.read_once:
            remarks.append("used_up" if story.ended else "author_read")
    await talk.keep_on(caller)
    return Delivered(tuple(remarks), sender, answers)


async def _confirm(caller: Caller, series: bytes | None) -> StoredStory | None:
    story = await caller.db.call(stories.get, series) if series else None
    if (series and not story) or not await replace(caller).access.may_receive(story):
        raise _Denied
    return story


async def _after_guess(caller: Caller, work: Reveal, failure: Failure | None) -> None:
    if failure and failure.code in WRONG_PASSPHRASE:
        return
    await caller.db.call(limits.refund, f"guess {caller.id}")
    question = await caller.conversation.question()
    if not isinstance(question, AskPassphrase | AskParts) or question.text != work.text:
        return
    if failure and failure.code == "MissingParts":
        await caller.conversation.put(AskParts(text=work.text, passphrase=work.passphrase))
    else:
        await caller.conversation.drop(Question)


@asynccontextmanager
async def _claimed(
    caller: Caller, series: bytes | None, in_doubt: Callable[[], bool] = bool
) -> AsyncIterator[None]:
    """Holds a story's single reading. A send that surely failed doesn't use it up."""
    reader = caller.user_id or None
    while series and not (won := await caller.db.call(stories.claim, series, reader, caller.id)):
        if won is False:
            raise _Denied
        await asyncio.sleep(0.5)  # A rival's delivery may yet fail.
        await _confirm(caller, series)
    try:
        yield
    except (Unreachable, NotSent, OSError, _Denied):
        if series and not in_doubt():
            await caller.db.call(stories.release, series, caller.id)
        raise


def at_once(
    deployment: Deployment,
    text: str,
    passphrase: Callable[[], str],
    write: Callable[[Outcome], object],
    several: bool,
) -> list[RevealError]:
    """For the operator, with no queue. It gives the reason for each secret that didn't open.

    A story that is read once is spent only if `write` returns.
    """
    caller, troubles = Caller(Instance(deployment), OPERATOR), list[RevealError]()

    async def reveal_each() -> None:
        if not (found := await lookup.find(caller, text, _MOST_FOR_OPERATOR)):
            raise MissingKey if deployment.lacking_keys() else NoStory
        order = await lookup.in_order(caller, text, found, _MOST_FOR_OPERATOR)
        if len(order) > 1 and not several:
            raise SeveralSecrets
        for match in order:
            try:
                candidates = [match.story, *_alike(match, found)]
                outcome = _open(deployment, text, candidates, passphrase)
                async with _claimed(caller, outcome.series):
                    write(outcome)
                await caller.db.call(stories.note_reading, outcome.series, None)
            except (RevealError, _Denied) as error:
                troubles.append(error if isinstance(error, RevealError) else NoStory())

    with patience(0):
        asyncio.run(reveal_each())
    return troubles

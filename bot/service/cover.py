"""A storyteller's stories. A carrier takes every step that a decoy takes, at the same time."""

import logging
import secrets
import time
from collections.abc import Collection
from random import SystemRandom
from typing import Any

from sqlalchemy.orm import Session

from bot.errors import ForeignSeal, NotSent, Refused, Stale, Unreachable
from bot.service import languages, post, requests
from bot.service.access import OPERATOR
from bot.service.caller import Caller
from bot.service.deployment import Deployment
from bot.service.results import JobResult
from bot.storage import groups, people, posts, stories, waiting
from bot.storage.requests import renew
from bot.values import Place, Posted
from bot.values.cover import WaitingSecret
from bot.values.work import Notice, Outcome, Tell
from stega_core import MasterKey, StegaError, Story, cover
from stega_core.formats import CURRENT
from stega_core.limits import clean_prompt
from stega_core.story.progress import Progress

log = logging.getLogger(__name__)

LATE_SECONDS = 600
"""A daily story that is later than this is skipped."""


async def ask(
    caller: Caller,
    topic: str,
    place: Place | None = None,
    reply_to: int | None = None,
    locale: str | None = None,
) -> None:
    """/story. Its answer comes after a delay that has nothing to do with what it carries."""
    if not await caller.access.may_hear(place.chat_id if place else None):
        raise Refused("no_stories")
    settings = caller.deployment.settings
    work = Tell(
        prompt=clean_prompt(topic) if topic.strip() else None,
        language=await languages.of_text(caller, place),
        locale=locale,
        place=place,
        reply_to=reply_to,
        due_at=time.time() + settings.story_seconds * SystemRandom().uniform(1, 1.5),
    )
    await start(caller, work)


def _suits(session: Session, caller: Caller, work: Tell, kept: WaitingSecret) -> bool:
    """Whether this is the kind of story that the secret waits for, and its author is still in."""
    if work.place is None:
        return False
    here, there = (groups.current_id(session, p.chat_id) for p in (work.place, kept.place))
    if caller.user_id == OPERATOR:
        awaited = kept.ride == "slot"
    else:
        awaited = kept.ride == "story" and kept.terms.unnamed != (kept.author_id == caller.user_id)
    configured = kept.author_id in caller.deployment.settings.allowed_users
    return (
        awaited and here == there and bool(configured or people.admitted(session, kept.author_id))
    )


async def start(caller: Caller, work: Tell, absent: Collection[int] = ()) -> None:
    """Records the request, and gives it the oldest secret that waits for it.

    `absent` are authors who have left the group.
    """

    def record(session: Session) -> None:
        suiting = (
            kept
            for kept in waiting.find(session, request_id=None)
            if kept.author_id not in absent and _suits(session, caller, work, kept)
        )
        kept = next(suiting, None)
        carrying = work.model_copy(update={"carries": kept and kept.series})
        if requests.record(session, caller, carrying) and kept:
            begun = stories.get(session, kept.series)
            is_current = begun and {row.version for row in begun.rows} == {CURRENT.version}
            if not (is_current and kept.language == work.language) and kept.part > 1:
                # One model reads all of a secret's parts, in one format.
                waiting.put(session, caller.instance.bot_id, kept.model_copy(update={"part": 1}))
            waiting.assign(session, kept.series, caller.id)

    await caller.db.call(record)
    caller.instance.deliver(caller.id, caller.user_id)


def load(session: Session, work: Tell) -> tuple[WaitingSecret | None, str | None]:
    """The secret that the story is to carry, and the model that wrote its earlier parts."""
    kept = next(iter(waiting.find(session, series=work.carries or b"")), None)
    begun = stories.get(session, kept.series) if kept and kept.part > 1 else None
    return kept, begun.rows[0].fingerprint if begun and begun.rows else None


def write(
    deployment: Deployment,
    work: Tell,
    kept: WaitingSecret | None,
    fingerprint: str | None,
    progress: Progress,
) -> JobResult:
    """The model's part. It runs in a thread of its own."""
    keyring = deployment.keyring

    def tell(key: MasterKey, secret: bytes, series: bytes, part: int, earlier: str | None) -> Story:
        with deployment.reader(earlier) if earlier else deployment.writer(work.language) as model:
            options: dict[str, Any] = {"prompt": work.prompt, "language": work.language}
            return cover.carrier(model, key, secret, series, part, progress=progress, **options)

    try:
        if kept and (key := keyring.get(kept.key_id)):
            story = tell(key, kept.secret, kept.series, kept.part, fingerprint)
            return JobResult.of(keyring, [story], kept.secret, kept.label, kept.passphrase)
        if kept:
            raise ForeignSeal
    except StegaError as error:  # The group must not see that, and the secret goes on waiting.
        log.warning("A waiting secret could not be written. %s", error)
    decoy = tell(keyring.current, b"\xff", secrets.token_bytes(16), 1, None)
    return JobResult(Outcome(stories=(decoy.text,)), decoy=decoy.row)


def store(session: Session, written: JobResult) -> None:
    """A secret that was withdrawn meanwhile gets no row, which makes its story a decoy."""
    [row] = written.rows
    for kept in waiting.find(session, series=row.series):
        earlier = stories.get(session, row.series)
        if earlier and earlier.ended == "read":  # A story that was in doubt did arrive.
            return
        terms = kept.terms.model_copy(update={"lifetime": 0})  # That runs from the last part.
        stories.set_terms(session, row.series, terms)
        if row.part == 1:  # Any earlier first part was never posted, or may not have been.
            stories.erase(session, row.series)
            locked = bool(kept.passphrase)
            stories.add(
                session, [row], kept.author_id, terms, locked, written.label, for_circle=True
            )
            stories.add_posting(session, row.series, groups.current_id(session, kept.place.chat_id))
        stories.add_part(session, row)


def delay(caller: Caller, work: Tell) -> float:
    """Until a finished story is posted. A late one waits for a step, to blur how long it took."""
    left, step = work.due_at - time.time(), caller.deployment.settings.story_seconds
    return left % step if left < 0 and step and work.reply_to else max(left, 0)


async def deliver(
    caller: Caller, request: requests.Pending, work: Tell, outcome: Outcome, send: post.Send
) -> None:
    """Posts the story once, even if the send is in doubt, since a second copy would mark it.

    Raises Stale if another process has taken the request over.
    """
    if not await caller.db.call(renew, request.id, caller.instance.holder):
        raise Stale
    if not (request.sending or request.sent):
        if caller.user_id == OPERATOR and time.time() > work.due_at + LATE_SECONDS:
            return
        chat_id = (
            await caller.db.call(groups.current_id, work.place.chat_id)
            if work.place
            else caller.user_id
        )
        await request.note(sending=True)
        try:
            request.sent.append((await send(chat_id, outcome.stories[0]))[0])
            await request.note(sending=False)
        except post.InDoubt:
            pass
        except (NotSent, Unreachable):
            return  # The secret waits for the next story.
    await caller.db.call(_advance, caller, work, outcome.series, request.sent)


def _advance(session: Session, caller: Caller, work: Tell, series: bytes, sent: list[int]) -> None:
    """Moves a secret on to its next part, with a notice to its author in the same commit.

    A part that may not have arrived goes again, in another story.
    """
    for kept in waiting.find(session, series=series, request_id=caller.id):
        story, own_bot = stories.get(session, series), waiting.bot_of(session, series)
        if story is None or story.ended or work.place is None:
            return waiting.remove(session, series)
        # The group's model may have packed it into another number of parts.
        kept = kept.model_copy(update={"parts": story.rows[0].parts, "language": work.language})
        notice = Notice(
            event="carried" if sent else "in_doubt",
            series=series,
            title=kept.place.title,
            ride=kept.ride,
            unnamed=kept.terms.unnamed,
            part=kept.part,
            parts=kept.parts,
        )
        requests.leave_for(session, caller.deployment, own_bot, kept.author_id, notice)
        if kept.part == kept.parts:
            stories.set_terms(session, series, kept.terms)
        if sent:
            chat_id = groups.current_id(session, work.place.chat_id)
            where = chat_id, work.place.topic_id, kept.ride, caller.instance.bot_id, sent[0]
            posts.add(session, series, Posted(kept.part, *where, time.time()))
            kept = kept.model_copy(update={"part": kept.part + 1})
        if kept.part <= kept.parts:
            waiting.put(session, own_bot, kept)
        else:
            waiting.remove(session, series)

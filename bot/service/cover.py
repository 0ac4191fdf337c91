"""A storyteller's stories. A carrier takes every step that a decoy takes, at the same time."""

import asyncio
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass
from random import SystemRandom
from typing import Any

from sqlalchemy.orm import Session

from bot.errors import ForeignSeal, NotSent, Refused, Unreachable
from bot.service import languages, post, requests
from bot.service.access import OPERATOR
from bot.service.caller import Caller
from bot.service.deployment import Deployment
from bot.service.written import Written
from bot.storage import groups, posts, stories, waiting
from bot.values import Place, Posted
from bot.values.cover import WaitingSecret
from bot.values.work import Outcome, Tell
from stega_core import StegaError, cover
from stega_core.limits import clean_prompt
from stega_core.parts import Progress

log = logging.getLogger(__name__)

LATE_SECONDS = 600
"""A daily story that is later than this is skipped."""


@dataclass(frozen=True)
class Carried:
    """What an author is told once a story has taken their secret, or a part of it."""

    secret: WaitingSecret
    code: post.Code
    shut_out: list[str]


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
        version=settings.format,
        language=await languages.of_text(caller, place),
        locale=locale,
        place=place,
        reply_to=reply_to,
        due_at=time.time() + settings.story_seconds * SystemRandom().uniform(1, 1.5),
    )
    await start(caller, work, "story", [caller.user_id] * await caller.access.is_admitted())


async def start(caller: Caller, work: Tell, ride: str, authors: Collection[int]) -> None:
    """Records the request, and gives it the oldest secret of these authors that waits for it."""

    def record(session: Session) -> None:
        here = work.place and groups.current_id(session, work.place.chat_id)
        fitting = (
            secret.series
            for author_id in authors
            for secret in waiting.find(session, author_id=author_id, request_id=None)
            if secret.ride == ride and groups.current_id(session, secret.place.chat_id) == here
            if secret.part == 1 or secret.language == work.language
        )
        series = next(fitting, None)
        if requests.record(session, caller, work.model_copy(update={"carries": series})) and series:
            waiting.assign(session, series, caller.id)

    await caller.db.call(record)
    caller.instance.deliver(caller.id, caller.user_id)


def write(deployment: Deployment, work: Tell, progress: Progress) -> Written:
    """The model's part. It runs in a thread of its own."""
    options: dict[str, Any] = {
        "prompt": work.prompt,
        "language": work.language,
        "progress": progress,
    }
    for kept in asyncio.run(deployment.database.call(waiting.find, series=work.carries or b"")):
        try:
            return _carrier(deployment, kept, work.language, options)
        except StegaError as error:  # The group must not see that, and the secret goes on waiting.
            log.warning("A waiting secret could not be written. %s", error)
    with deployment.writer(work.language) as model:
        return Written(Outcome(stories=(cover.decoy(model, version=work.version, **options),)))


def _carrier(
    deployment: Deployment, kept: WaitingSecret, language: str, options: dict[str, Any]
) -> Written:
    if (key := deployment.keyring.get(kept.key_id)) is None:
        raise ForeignSeal
    begun = asyncio.run(deployment.database.call(stories.get, kept.series))
    earlier = begun.rows[0].fingerprint if begun and begun.rows and kept.part > 1 else None
    with deployment.reader(earlier) if earlier else deployment.writer(language) as model:
        story = cover.carrier(
            model, key, kept.secret, kept.series, kept.part, version=kept.version, **options
        )
    return Written.of(deployment.keyring, [story], kept.label, kept.passphrase)


def store(session: Session, written: Written) -> None:
    """A secret that was withdrawn meanwhile gets no row, which makes its story a decoy."""
    [row] = written.rows
    for kept in waiting.find(session, series=row.series):
        if row.part == 1:  # Any earlier first part was never posted.
            stories.erase(session, row.series)
            terms = kept.terms.model_copy(update={"lifetime": 0})  # That runs from the last part.
            stories.add(session, [row], kept.author_id, terms, bool(kept.passphrase), written.label)
            stories.add_posting(session, row.series, groups.current_id(session, kept.place.chat_id))
        stories.add_part(session, row)


def delay(caller: Caller, work: Tell) -> float:
    """Until a finished story is posted. A late one waits for a step, to blur how long it took."""
    left, step = work.due_at - time.time(), caller.deployment.settings.story_seconds
    return left % step if left < 0 and step and work.reply_to else max(left, 0)


async def deliver(
    caller: Caller, request: requests.Pending, work: Tell, outcome: Outcome, send: post.Send
) -> Carried | None:
    """Posts the story once. A send in doubt counts, since a second copy would mark it."""
    code: post.Code = "maybe_posted" if request.sending else "posted"
    if not (request.sending or request.sent):
        if caller.user_id == OPERATOR and time.time() > work.due_at + LATE_SECONDS:
            return None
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
            code = "maybe_posted"
        except (NotSent, Unreachable):
            return None  # The secret waits for the next story.
    carried = await caller.db.call(_advance, caller, work, outcome.series, request.sent)
    if carried is None:
        return None
    story = await caller.db.call(stories.get, carried.series)
    return Carried(carried, code, await caller.shut_out(carried.terms.readers or (), story))


def _advance(
    session: Session, caller: Caller, work: Tell, series: bytes, sent: list[int]
) -> WaitingSecret | None:
    for kept in waiting.find(session, series=series, request_id=caller.id):
        story, bot_id = stories.get(session, series), caller.instance.bot_id
        if story and not story.ended and work.place:
            # The group's model may have packed it into another number of parts.
            kept = kept.model_copy(update={"parts": story.rows[0].parts, "language": work.language})
            chat_id = groups.current_id(session, work.place.chat_id)
            where = chat_id, work.place.topic_id, kept.ride, bot_id, next(iter(sent), None)
            posts.add(session, series, Posted(kept.part, *where, time.time()))
        if story and not story.ended and kept.part < kept.parts:
            waiting.put(session, bot_id, kept.model_copy(update={"part": kept.part + 1}))
        else:
            stories.set_terms(session, series, kept.terms)
            waiting.remove(session, series)
        return kept
    return None

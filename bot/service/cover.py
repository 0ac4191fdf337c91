"""A storyteller's stories. A carrier takes every step that a decoy takes, at the same time."""

import logging
import secrets
import time
from dataclasses import replace
from random import SystemRandom
from typing import Any, Literal

from sqlalchemy.orm import Session

from bot.errors import ForeignSeal, NotSent, Refused, Stale, Unreachable
from bot.service import languages, lineup, post, requests
from bot.service.access import OPERATOR
from bot.service.caller import Caller
from bot.service.deployment import Deployment
from bot.service.results import JobResult
from bot.storage import groups, people, posts, stories, waiting
from bot.storage.requests import renew
from bot.values import Label, Place, Posted
from bot.values.cover import WaitingSecret
from bot.values.work import Notice, Outcome, Tell
from stega_core import MasterKey, StegaError, Story, cover
from stega_core.errors import ModelError, WrongModel
from stega_core.formats import CURRENT
from stega_core.limits import clean_prompt
from stega_core.packing import CONTEXTS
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


async def start(caller: Caller, work: Tell) -> None:
    """Records the request, and gives it the secret whose turn it is."""
    place, directory = work.place, caller.instance.directory
    # A story that nobody can forward or copy would lose its secret.
    is_usable = place and await directory.is_usable(place.chat_id) is not False

    def record(session: Session) -> None:
        kept = None
        if place and is_usable:
            circle = people.circle(session, caller.deployment.settings.allowed_users)
            kept = lineup.next_for(session, place.chat_id, caller.user_id, circle)
        carrying = work.model_copy(update={"carries": kept and kept.series})
        if not requests.record(session, caller, carrying):
            return
        if place and caller.user_id != OPERATOR:
            lineup.count_story(session, place.chat_id, caller.id)
        if kept:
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
    keyring, starts_again = deployment.keyring, False

    def tell(key: MasterKey, secret: bytes, series: bytes, part: int, earlier: str | None) -> Story:
        with deployment.reader(earlier) if earlier else deployment.writer(work.language) as model:
            options: dict[str, Any] = {"prompt": work.prompt, "language": work.language}
            return cover.carrier(model, key, secret, series, part, progress=progress, **options)

    def finish(
        story: Story, secret: bytes, label: Label | None, passphrase: str | None
    ) -> JobResult:
        """Sealing a label is slow, so every story seals one."""
        result = JobResult.of(keyring, [story], secret, label or Label(kind="text"), passphrase)
        return result if label else replace(result, label=None)

    try:
        if kept and (key := keyring.get(kept.key_id)):
            story = tell(key, kept.secret, kept.series, kept.part, fingerprint)
            return finish(story, kept.secret, kept.label, kept.passphrase)
        if kept:
            raise ForeignSeal
    except StegaError as error:  # The group must not see that, and the secret goes on waiting.
        log.warning("A waiting secret could not be written. %s", error)
        starts_again = isinstance(error, WrongModel | ModelError)
    # Packing takes the model's time too, which shows when a busy machine answers late.
    filler = secrets.choice(CONTEXTS.get(work.language, CONTEXTS["en"])).encode()
    decoy = tell(keyring.current, filler, secrets.token_bytes(16), 1, None)
    finish(decoy, filler, None, None)
    return JobResult(Outcome(stories=(decoy.text,), starts_again=starts_again), decoy=decoy.row)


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
                session, [row], kept.author_id, terms, locked, written.label, True, kept.sent_at
            )
            stories.add_posting(session, row.series, groups.current_id(session, kept.place.chat_id))
            for reader in earlier.read_by if earlier else ():
                stories.note_reading(session, row.series, reader)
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
    if work.carries and not outcome.series:
        await caller.db.call(_pass_over, caller, outcome.starts_again)
    else:
        await caller.db.call(_advance, caller, work, outcome.series, request.sent)


def _pass_over(session: Session, caller: Caller, starts_again: bool) -> None:
    """A secret that couldn't be written goes to the back of the queue, and holds up nobody."""
    for kept in waiting.find(session, request_id=caller.id):
        changes = {"part": 1 if starts_again else kept.part, "last_turn_at": time.time()}
        waiting.put(session, caller.instance.bot_id, kept.model_copy(update=changes))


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
        event: Literal["carried", "in_doubt"] = "carried" if sent else "in_doubt"
        notice = Notice(event=event, series=series, title=kept.place.title)
        requests.leave_for(session, caller.deployment, own_bot, kept.author_id, notice)
        if kept.part == kept.parts:
            stories.set_terms(session, series, kept.terms)
        if sent:
            chat_id = groups.current_id(session, work.place.chat_id)
            where = chat_id, work.place.topic_id, caller.instance.bot_id, sent[0]
            posts.add(session, series, Posted(kept.part, *where, time.time()))
            kept = kept.model_copy(update={"part": kept.part + 1, "last_turn_at": time.time()})
            # While the queue moves, nothing in it expires.
            waiting.renew(session, [one.series for one in lineup.in_group(session, chat_id)])
        if kept.part <= kept.parts:
            waiting.put(session, own_bot, kept)
        else:
            waiting.remove(session, series)

"""Hiding: from a secret to a stored story."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy.orm import Session

import stega_core
from bot.service import passphrase_lock, post, requests
from bot.service.caller import Caller
from bot.service.deployment import Deployment
from bot.settings.keyring import Keyring
from bot.storage import people, stories
from bot.values import Place
from bot.values.conversation import Panel, Step, StorySecret, StoryTexts
from bot.values.work import Dictate, Hide, Outcome
from stega_core import Model, Row
from stega_core.hashing import sha256
from stega_core.parts import Progress


async def ask(caller: Caller, origin: Place | None) -> Place | None:
    """Waits for the secret. It gives the place where its story will be posted, if any."""
    place = await post.automatic(caller, origin)
    await caller.conversation.put(Step(awaits="secret", place=place))
    return place


async def start(
    caller: Caller,
    secret: bytes,
    place: Place | None = None,
    discard: Sequence[int] = (),
    remarks: tuple[str, ...] = (),
) -> None:
    """Records a request, on the user's default terms."""
    chosen = await caller.db.call(people.preferences, caller.user_id)
    version = caller.deployment.settings.format
    work = Hide(
        secret=secret,
        style=chosen.style.within(version),
        version=version,
        terms=chosen.terms,
        place=place,
        remarks=remarks,
    )
    check(work)
    await requests.accept(caller, work, discard)


async def dictate(
    caller: Caller, audio: bytes, place: Place | None, discard: Sequence[int]
) -> None:
    names = await caller.db.call(people.readers_of, caller.user_id)
    titles = [known.title for known in await post.places(caller) if known.topic_id is None]
    hints = (*names[:9], *titles, *names[9:])
    await requests.accept(caller, Dictate(audio=audio, names=hints, place=place), discard)


def check(work: Hide) -> None:
    stega_core.check_request(work.secret, version=work.version, **work.style.options())


def write(
    keyring: Keyring, model: Model, work: Hide, progress: Progress
) -> tuple[Outcome, list[Row]]:
    options: dict[str, Any] = {"version": work.version, **work.style.options()}
    written = stega_core.hide(model, keyring.current, work.secret, progress=progress, **options)
    rows = [story.row for story in written]
    if work.passphrase:
        rows = passphrase_lock.lock(keyring, rows, work.passphrase)
    return Outcome(series=rows[0].series, stories=tuple(story.text for story in written)), rows


def store(session: Session, rows: Sequence[Row], author_id: int | None, work: Hide) -> None:
    stories.add(session, rows, author_id, work.terms, bool(work.passphrase))


def at_once(deployment: Deployment, model: Model, work: Hide, progress: Progress) -> Outcome:
    """For the operator, with no queue."""
    outcome, rows = write(deployment.keyring, model, work, progress)
    deployment.database.run(store, rows, None, work)
    return outcome


async def delivered(
    caller: Caller, work: Hide, outcome: Outcome, sent: Sequence[int]
) -> Panel | None:
    """The author has the story, so the one that it replaces ends. It gives that one's panel."""
    conversation, series, earlier = caller.conversation, outcome.series, None
    if work.series:
        earlier = await conversation.get(Panel, work.series)
        await caller.db.call(stories.erase, work.series)
    if await conversation.get(Panel, series) is None:
        secret = StorySecret(secret=work.secret, style=work.style, passphrase=work.passphrase)
        await conversation.put(secret, series)
        await conversation.put(StoryTexts(texts=outcome.stories), series)
        places = await post.places(caller)
        await conversation.put(Panel(message_ids=tuple(sent), places=places), series)
    return earlier


async def post_if_asked(caller: Caller, work: Hide, outcome: Outcome) -> None:
    if work.place:
        follow_up = replace(caller, id=sha256(caller.id.encode()).hex()[:32])
        await post.start(follow_up, outcome.series, outcome.stories, work.place)

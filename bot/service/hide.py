"""Hiding: from a secret to a stored story."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

import stega_core
from bot.errors import Refused
from bot.service import circle, languages, post, requests, talk, waiting
from bot.service.caller import Caller
from bot.service.deployment import Deployment
from bot.service.results import JobResult
from bot.storage import people, stories
from bot.values import Label, Place, Route
from bot.values.conversation import Panel, StorySecret, StoryTexts
from bot.values.questions import AskSecret
from bot.values.work import Dictate, Hide, Outcome
from stega_core.packing import Contents, pack
from stega_core.story.progress import Meter, Progress

_LONG_BYTES = 256
"""The engine lets other calls go before the packing of a longer secret."""


async def ask(caller: Caller, origin: Place | None) -> Place | None:
    """Waits for the secret. It gives the place where its story will be posted, if any."""
    place = await post.automatic(caller, origin)
    await caller.conversation.put(AskSecret(place=place))
    return place


async def start(
    caller: Caller,
    secret: bytes,
    place: Place | None = None,
    discard: Sequence[int] = (),
    label: Label | None = None,
    route: Route | None = None,
) -> None:
    """Records a request, on the user's default terms. A route has its own readers and place."""
    chosen = await caller.db.call(people.preferences, caller.user_id)
    terms = chosen.terms
    if route:
        place = route.place
        terms = terms.model_copy(update={"readers": route.readers, "excluded": route.excluded})
        if route.answers:
            label = (label or Label(kind="text")).model_copy(update={"answers": route.answers})
        if place and (route.ride or caller.disguised):
            place, terms = (
                await waiting.place_for(caller, place),
                await circle.name_readers(caller, terms),
            )
        elif place and not await post.allowed(caller, place):
            raise Refused("not_in_group")
    rides = bool(route and place and caller.disguised)
    language = (None if rides else chosen.style.language) or await languages.of_text(caller, place)
    work = Hide(
        secret=secret,
        label=label,
        style=chosen.style.model_copy(update={"language": language}),
        terms=terms,
        place=place,
        ride=rides,
        routed=bool(route and place),
    )
    check(work)
    await caller.db.call(people.remember, {caller.user_id: caller.name})
    if route and route.answers:
        await talk.follow_reply(caller, route)
    await requests.accept(caller, work, discard)


async def dictate(
    caller: Caller, audio: bytes, place: Place | None, route: Route | None, discard: Sequence[int]
) -> None:
    names = await caller.db.call(people.readers_of, caller.user_id)
    titles = [known.title for known in await post.places(caller) if known.topic_id is None]
    work = Dictate(audio=audio, names=(*names[:9], *titles, *names[9:]), place=place, route=route)
    await requests.accept(caller, work, discard)


def check(work: Hide) -> None:
    stega_core.check_request(work.secret, **work.style.options())


def write(deployment: Deployment, work: Hide, progress: Progress) -> JobResult:
    keyring, options = deployment.keyring, work.style.options()
    with deployment.writer(work.style.language) as model:
        told = stega_core.hide(model, keyring.current, work.secret, progress=progress, **options)
    return JobResult.of(keyring, told, work.secret, work.label, work.passphrase)


def measure(deployment: Deployment, work: Hide, progress: Progress) -> JobResult:
    """A secret that will ride is only packed, to tell how many stories it takes."""
    with deployment.writer(work.style.language) as model:
        packing = pack(model, Contents(work.secret), Meter(progress).tick)
        [packed] = model.engine.run([packing], long=len(work.secret) > _LONG_BYTES)
    return JobResult(Outcome(size=len(packed)))


def store(session: Session, written: JobResult, author_id: int | None, work: Hide) -> None:
    locked = bool(work.passphrase)
    stories.add(session, written.rows, author_id, work.terms, locked, written.label, work.disguised)


def at_once(deployment: Deployment, work: Hide, progress: Progress) -> Outcome:
    """For the operator, with no queue."""
    work = work.model_copy(update={"disguised": deployment.settings.disguise})
    written = write(deployment, work, progress)
    deployment.database.run(store, written, None, work)
    return written.outcome


async def delivered(
    caller: Caller, work: Hide, outcome: Outcome, sent: Sequence[int], panel_id: int | None = None
) -> Panel | None:
    """The author has the story, so the one that it replaces ends. It gives that one's panel."""
    conversation, series, earlier = caller.conversation, outcome.series, None
    if work.series:
        earlier = await conversation.get(Panel, work.series)
        await caller.db.call(stories.erase, work.series)
    if await conversation.get(Panel, series) is None:
        secret = StorySecret(
            secret=work.secret, label=work.label, style=work.style, passphrase=work.passphrase
        )
        await conversation.put(secret, series)
        await conversation.put(StoryTexts(texts=outcome.stories), series)
        places = await post.places(caller)
        await conversation.put(
            Panel(message_ids=tuple(sent), places=places, panel_id=panel_id), series
        )
    return earlier


async def post_if_asked(caller: Caller, work: Hide, outcome: Outcome) -> None:
    if work.place and not work.ride:
        await post.start(caller.follow_up(), outcome.series, outcome.stories, work.place)

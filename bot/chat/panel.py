"""The buttons under a story, and /settings, which has the same choices for the user's defaults."""

import asyncio
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from telegram import ReplyKeyboardRemove, UsersShared

from bot import locks
from bot.chat import keyboards, posting, texts
from bot.chat.incoming import Incoming
from bot.chat.keyboards import DEFAULTS
from bot.chat.turn import Stale, Turn
from bot.errors import Refused
from bot.service.notes import Draft, Step
from bot.storage import people, requests, stories
from bot.storage.stories import Record
from bot.values import Hide, Preferences
from stega_core import PROFILES
from stega_core.limits import clean_prompt


@dataclass(frozen=True)
class _Own:
    story: Record
    draft: Draft


async def _own(turn: Turn, target: str) -> _Own:
    """A draft is one of the user's notes, so nobody else's button finds it."""
    try:
        series = bytes.fromhex(target)
    except ValueError:
        raise Stale from None
    story, draft = await turn.db.call(stories.get, series), await turn.notes.draft(series)
    if story is None or story.ended or draft is None:
        raise Stale
    if await turn.db.call(requests.is_rewriting, series):
        raise Refused(texts.BUSY)
    return _Own(story, draft)


def _target(step: Step) -> str:
    return step.series.hex() if step.series else DEFAULTS


async def _series(turn: Turn, target: str) -> bytes | None:
    return None if target == DEFAULTS else (await _own(turn, target)).story.series


async def draw(turn: Turn, target: str = DEFAULTS) -> None:
    if target == DEFAULTS:
        chosen = await turn.db.call(people.preferences, turn.user_id)
        names = await turn.db.call(people.names, chosen.terms.readers or ())
        await turn.show(texts.settings(chosen, names), keyboards.settings(chosen.terms))
    else:
        own = await _own(turn, target)
        await draw_story(turn, own.story, own.draft)


async def draw_story(turn: Turn, story: Record, draft: Draft, remarks: Iterable[str] = ()) -> None:
    names = await turn.db.call(people.names, story.terms.readers or ())
    rewritable = await turn.notes.source(story.series) is not None
    places = draft.places if await turn.notes.copy(story.series) else ()
    buttons = keyboards.panel(
        story.series.hex(), places, story.terms, rewritable=rewritable, locked=story.locked
    )
    shown = await turn.show(texts.panel(story, names, remarks), buttons)
    if shown != draft.panel_id:
        await turn.notes.draft_shown(story.series, draft, shown)
        await turn.discard(draft.panel_id)


async def menu(turn: Turn, target: str, name: str) -> None:
    await _series(turn, target)
    if name not in texts.CHOOSE:
        raise Stale
    await turn.show(texts.CHOOSE[name], keyboards.menu(target, name))


async def post(turn: Turn, target: str, index: str) -> None:
    own = await _own(turn, target)
    place = {str(n): place for n, place in enumerate(own.draft.places)}.get(index)
    if place is None:
        raise Stale
    copy = await turn.notes.copy(own.story.series)
    if copy is None:
        raise Refused(texts.NO_COPY)
    await posting.start(turn, own.story.series, copy.texts, place)


async def done(turn: Turn, target: str) -> None:
    story = (await _own(turn, target)).story
    await turn.notes.close_draft(story.series)
    await turn.show(texts.panel(story, await turn.db.call(people.names, story.terms.readers or ())))


# Terms: they change in place.


async def _set_terms(turn: Turn, target: str, **changes: object) -> None:
    if target == DEFAULTS:
        chosen = await turn.db.call(people.preferences, turn.user_id)
        chosen = Preferences(style=chosen.style, terms=chosen.terms.model_copy(update=changes))
        await turn.db.call(people.set_preferences, turn.user_id, chosen)
    else:
        story = (await _own(turn, target)).story
        await turn.db.call(stories.set_terms, story.series, story.terms.model_copy(update=changes))


async def expiry(turn: Turn, target: str, seconds: str) -> None:
    if seconds not in map(str, texts.LIFETIMES):
        raise Stale
    await _set_terms(turn, target, lifetime=int(seconds))
    await draw(turn, target)


async def once(turn: Turn, target: str, flag: str) -> None:
    await _set_terms(turn, target, read_once=flag != "0")
    await draw(turn, target)


async def anyone(turn: Turn, target: str) -> None:
    await _set_terms(turn, target, readers=None)
    await draw(turn, target)


async def named(turn: Turn, target: str) -> None:
    nonce = 100 + secrets.randbelow(2**30)  # Clear of the owner's pickers.
    await turn.notes.expect(Step(awaits="readers", series=await _series(turn, target), nonce=nonce))
    await turn.say(texts.ASK_READERS, keyboards.people_picker(nonce))


def picked(shared: UsersShared) -> dict[int, str]:
    return {u.user_id: " ".join(filter(None, [u.first_name, u.last_name])) for u in shared.users}


async def receive_readers(turn: Turn, incoming: Incoming, step: Step) -> None:
    shared = incoming.message.users_shared
    if shared is None or shared.request_id != step.nonce:
        await turn.say(texts.ASK_READERS, keyboards.people_picker(step.nonce))
        return
    await _set_terms(turn, _target(step), readers=tuple(picked(shared)))
    await turn.db.call(people.remember, picked(shared))
    await turn.notes.end_step()
    await turn.say(texts.SAVED, ReplyKeyboardRemove())
    await draw(turn, _target(step))


async def lock(turn: Turn, target: str) -> None:
    story = (await _own(turn, target)).story
    if story.locked:
        raise Refused(texts.ALREADY_LOCKED)
    await turn.notes.expect(Step(awaits="lock", series=story.series))
    await turn.say(texts.ASK_LOCK)


async def receive_lock(turn: Turn, incoming: Incoming, step: Step) -> None:
    try:
        story, passphrase = (await _own(turn, _target(step))).story, incoming.text
        rows = await asyncio.to_thread(locks.lock, turn.deployment.keyring, story.rows, passphrase)
        if source := await turn.notes.source(story.series):
            source = source.model_copy(update={"passphrase": passphrase})
            await turn.notes.put_source(story.series, source)
        locked = await turn.db.call(stories.lock, rows)
    finally:
        await turn.discard(*incoming.ids)
    await turn.notes.end_step()
    await turn.say(texts.LOCKED if locked else texts.ALREADY_LOCKED)
    await draw(turn, _target(step))


# Style: changing it writes another story.


async def another(turn: Turn, target: str, /, **changes: object) -> None:
    if target == DEFAULTS:
        chosen = await turn.db.call(people.preferences, turn.user_id)
        chosen = Preferences(style=chosen.style.model_copy(update=changes), terms=chosen.terms)
        await turn.db.call(people.set_preferences, turn.user_id, chosen)
        await draw(turn)
        return
    story = (await _own(turn, target)).story
    source = await turn.notes.source(story.series)
    if source is None:
        raise Refused(texts.NO_SOURCE)
    await turn.request(
        Hide(
            secret=source.secret,
            style=source.style.model_copy(update=changes),
            terms=story.terms,
            passphrase=source.passphrase,
            series=story.series,
        )
    )


async def profile(turn: Turn, target: str, name: str) -> None:
    if name not in PROFILES:
        raise Stale
    await another(turn, target, profile=name)


async def any_prompt(turn: Turn, target: str) -> None:
    await another(turn, target, prompt=None)


async def prompt(turn: Turn, target: str) -> None:
    await turn.notes.expect(Step(awaits="prompt", series=await _series(turn, target)))
    await turn.say(texts.ASK_PROMPT)


async def receive_prompt(turn: Turn, incoming: Incoming, step: Step) -> None:
    await another(turn, _target(step), prompt=clean_prompt(incoming.text))
    await turn.notes.end_step()

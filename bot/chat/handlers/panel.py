"""Taps on a story's buttons, and on those of /settings."""

import secrets

from telegram import ReplyKeyboardRemove, UsersShared

from bot.chat.delivery.panel import draw
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, texts
from bot.errors import Stale
from bot.service import stories
from bot.values.conversation import Step
from stega_core import PROFILES
from stega_core.limits import clean_prompt


def story_in(target: str) -> bytes:
    try:
        return bytes.fromhex(target) or b"?"
    except ValueError:
        raise Stale from None


async def _series(turn: Turn, target: str) -> bytes | None:
    """None for the user's defaults."""
    if target == keyboards.DEFAULTS:
        return None
    return (await stories.own(turn, story_in(target))).story.series


def number_in(data: str) -> int:
    if not (data.isascii() and data.isdigit() and len(data) < 9):
        raise Stale
    return int(data)


async def back(turn: Turn, target: str) -> None:
    await draw(turn, await _series(turn, target))


async def menu(turn: Turn, target: str, name: str) -> None:
    await _series(turn, target)
    if name not in texts.CHOOSE:
        raise Stale
    await turn.show(texts.CHOOSE[name], keyboards.menu(target, name))


async def post(turn: Turn, target: str, index: str) -> None:
    await stories.post_to(turn, story_in(target), number_in(index))


async def done(turn: Turn, target: str) -> None:
    found = await stories.close(turn, story_in(target))
    await turn.show(texts.panel(found.story, found.readers))


async def set_terms(turn: Turn, target: str, /, **changes: object) -> None:
    await stories.set_terms(turn, series := await _series(turn, target), **changes)
    await draw(turn, series)


async def expiry(turn: Turn, target: str, seconds: str) -> None:
    if number_in(seconds) not in texts.LIFETIMES:
        raise Stale
    await set_terms(turn, target, lifetime=int(seconds))


async def named(turn: Turn, target: str) -> None:
    nonce = 100 + secrets.randbelow(2**30)  # Clear of the owner's pickers.
    await turn.conversation.put(
        Step(awaits="readers", series=await _series(turn, target), nonce=nonce)
    )
    await turn.say(texts.ASK_READERS, keyboards.people_picker(nonce))


def picked(shared: UsersShared) -> dict[int, str]:
    return {u.user_id: " ".join(filter(None, [u.first_name, u.last_name])) for u in shared.users}


async def receive_readers(turn: Turn, incoming: Incoming, step: Step) -> None:
    shared = incoming.message.users_shared
    if shared is None or shared.request_id != step.nonce:
        await turn.answer(texts.ASK_READERS, keyboards.people_picker(step.nonce))
        return
    shut_out = await stories.name_readers(turn, step.series, picked(shared))
    await turn.conversation.drop(Step)
    await turn.say(f"{texts.SAVED} {texts.shut_out(shut_out)}".strip(), ReplyKeyboardRemove())
    await draw(turn, step.series)


async def lock(turn: Turn, target: str) -> str | None:
    story = (await stories.own(turn, story_in(target))).story
    if story.locked:
        return texts.ALREADY_LOCKED
    await turn.conversation.put(Step(awaits="lock", series=story.series))
    await turn.say(texts.ASK_LOCK)
    return None


async def receive_lock(turn: Turn, incoming: Incoming, step: Step) -> None:
    try:
        locked = await stories.lock(turn, step.series or b"", incoming.text)
    finally:
        await turn.discard(*incoming.ids)
    await turn.conversation.drop(Step)
    await turn.say(texts.LOCKED if locked else texts.ALREADY_LOCKED)
    await draw(turn, step.series)


async def set_style(turn: Turn, target: str, /, **changes: object) -> None:
    await stories.set_style(turn, series := await _series(turn, target), **changes)
    if series is None:
        await draw(turn)


async def profile(turn: Turn, target: str, name: str) -> None:
    if name not in PROFILES:
        raise Stale
    await set_style(turn, target, profile=name)


async def prompt(turn: Turn, target: str) -> None:
    await turn.conversation.put(Step(awaits="prompt", series=await _series(turn, target)))
    await turn.say(texts.ASK_PROMPT)


async def receive_prompt(turn: Turn, incoming: Incoming, step: Step) -> None:
    target = step.series.hex() if step.series else keyboards.DEFAULTS
    await set_style(turn, target, prompt=clean_prompt(incoming.text))
    await turn.conversation.drop(Step)
    await turn.discard(*incoming.ids)

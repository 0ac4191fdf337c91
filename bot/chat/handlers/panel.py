"""Taps on a story's buttons, and on those of /settings."""

import secrets
from collections.abc import Collection
from typing import Literal

from telegram import ReplyKeyboardRemove, UsersShared

from bot.chat.delivery.panel import draw
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, texts
from bot.errors import Stale
from bot.service import stories
from bot.values.conversation import Step
from stega_core import generate_passphrase, is_easily_guessed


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
    await turn.conversation.put(step := Step(awaits="lock", series=story.series))
    asked = await turn.say(texts.ask_lock(generate_passphrase()))
    await turn.deleter.later(turn.user_id, asked.message_id, Step.seconds)  # It shows a passphrase.
    await turn.conversation.amend(step, message_id=asked.message_id)
    return None


async def receive_lock(turn: Turn, incoming: Incoming, step: Step) -> None:
    try:
        locked = await stories.lock(turn, step.series or b"", incoming.text)
    finally:
        await turn.discard(*incoming.ids)
    await turn.conversation.drop(Step)
    await turn.discard(step.message_id)
    answer = " ".join([texts.LOCKED] + [texts.EASILY_GUESSED] * is_easily_guessed(incoming.text))
    await turn.say(answer if locked else texts.ALREADY_LOCKED)
    await draw(turn, step.series)


async def set_style(turn: Turn, target: str, /, **changes: object) -> None:
    await stories.set_style(turn, series := await _series(turn, target), **changes)
    if series is None:
        await draw(turn)


async def choose(field: str, known: Collection[str], turn: Turn, target: str, name: str) -> None:
    if name not in known:
        raise Stale
    await set_style(turn, target, **{field: name})


async def ask_words(field: Literal["prompt", "begin"], turn: Turn, target: str) -> None:
    await turn.conversation.put(Step(awaits=field, series=await _series(turn, target)))
    await turn.say(texts.ASK_PROMPT if field == "prompt" else texts.ASK_BEGIN)


async def receive_words(turn: Turn, incoming: Incoming, step: Step) -> None:
    target = step.series.hex() if step.series else keyboards.DEFAULTS
    await set_style(turn, target, **{step.awaits: " ".join(incoming.text.split())})
    await turn.conversation.drop(Step)
    await turn.discard(*incoming.ids)

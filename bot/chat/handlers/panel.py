"""Taps on a story's buttons, and on those of /settings."""

import asyncio
from collections.abc import Collection
from typing import Literal

from bot.chat.delivery.panel import draw
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, locale, panels, summaries, texts
from bot.errors import Stale
from bot.service import stories
from bot.values.questions import AskLock, AskWords, Question
from stega_core import generate_passphrase, is_easily_guessed


def story_in(target: str) -> bytes:
    try:
        return bytes.fromhex(target) or b"?"
    except ValueError:
        raise Stale from None


async def series_in(turn: Turn, target: str) -> bytes | None:
    """None for the user's defaults."""
    if target == keyboards.DEFAULTS:
        return None
    return (await stories.own(turn, story_in(target))).story.series


def number_in(data: str) -> int:
    if not (data.isascii() and data.isdigit() and len(data) < 9):
        raise Stale
    return int(data)


async def back(turn: Turn, target: str) -> None:
    await draw(turn, await series_in(turn, target))


async def menu(turn: Turn, target: str, name: str) -> None:
    await series_in(turn, target)
    if name not in texts.CHOOSE:
        raise Stale
    await turn.show(texts.CHOOSE[name](), panels.menu(target, name))


async def set_locale(turn: Turn, code: str | None = None) -> None:
    if code not in (None, *locale.LOCALES):
        raise Stale
    await stories.set_preferences(turn, locale=code)
    locale.speak(code or turn.app_locale)
    await draw(turn)


async def post(turn: Turn, target: str, index: str) -> None:
    await stories.post_to(turn, story_in(target), number_in(index))


async def done(turn: Turn, target: str) -> None:
    await stories.close(turn, found := await stories.own(turn, story_in(target)))
    shown = bool(found.panel.message_ids)
    await turn.show(summaries.panel(found.story, found.readers, (), shown))


async def set_terms(turn: Turn, target: str, /, **changes: object) -> None:
    await stories.set_terms(turn, series := await series_in(turn, target), **changes)
    await draw(turn, series)


async def expiry(turn: Turn, target: str, seconds: str) -> None:
    if number_in(seconds) not in summaries.LIFETIMES:
        raise Stale
    await set_terms(turn, target, lifetime=int(seconds))


async def lock(turn: Turn, target: str) -> str | None:
    story = (await stories.own(turn, story_in(target))).story
    if story.locked:
        return texts.ALREADY_LOCKED()
    await turn.conversation.put(question := AskLock(series=story.series))
    asked = await turn.confide(texts.ask_lock(generate_passphrase()), Question.seconds)
    await turn.conversation.amend(question, message_id=asked)
    return None


async def receive_lock(turn: Turn, incoming: Incoming, question: AskLock) -> None:
    try:
        locked = await stories.lock(turn, question.series, incoming.text)
    finally:
        await turn.discard(*incoming.ids)
    await turn.conversation.drop(Question)
    await turn.discard(question.message_id)
    answer = texts.LOCKED()
    if await asyncio.to_thread(is_easily_guessed, incoming.text):
        answer += f" {texts.EASILY_GUESSED()}"
    await turn.say(answer if locked else texts.ALREADY_LOCKED())
    await draw(turn, question.series)


async def set_style(turn: Turn, target: str, /, **changes: object) -> None:
    await stories.set_style(turn, series := await series_in(turn, target), **changes)
    if series is None:
        await draw(turn)


async def choose(field: str, known: Collection[str], turn: Turn, target: str, name: str) -> None:
    if name not in known:
        raise Stale
    await set_style(turn, target, **{field: name})


async def ask_words(field: Literal["prompt", "begin"], turn: Turn, target: str) -> None:
    await turn.conversation.put(AskWords(awaits=field, series=await series_in(turn, target)))
    await turn.say(texts.ASK_PROMPT() if field == "prompt" else texts.ASK_BEGIN())


async def receive_words(turn: Turn, incoming: Incoming, question: AskWords) -> None:
    target = question.series.hex() if question.series else keyboards.DEFAULTS
    await set_style(turn, target, **{question.awaits: " ".join(incoming.text.split())})
    await turn.conversation.drop(Question)
    await turn.discard(*incoming.ids)

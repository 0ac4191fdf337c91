"""/hide in a private chat, up to the point where the request is recorded."""

from datetime import timedelta
from typing import cast

from bot import voice
from bot.chat.transport.files import download
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import Refused
from bot.service import hide
from bot.values import Place
from bot.values.conversation import Step
from bot.voice.errors import MAX_SECONDS, MAX_VOICE_NOTE_BYTES, NoteTooLong
from stega_core import MAX_SECRET_BYTES
from stega_core.errors import InvalidInput


async def command(turn: Turn, incoming: Incoming) -> None:
    if incoming.is_bare:
        await ask(turn, None)
    else:
        await _take(turn, incoming, incoming.argument, None)


async def ask(turn: Turn, origin: Place | None) -> None:
    place = await hide.ask(turn, origin)
    note = (
        texts.goes_to(place.title)
        if place
        else texts.GROUP_NOT_ALLOWED
        if origin and not turn.disguised
        else ""
    )
    await turn.say(f"{texts.ASK_SECRET}\n{note}".strip())


async def receive(turn: Turn, incoming: Incoming, step: Step) -> None:
    await _take(turn, incoming, incoming.text, step.place)


def _objection(incoming: Incoming, text: str) -> str | None:
    """Only what is hidden whole may be deleted."""
    message = incoming.message
    if incoming.is_text:
        return None
    if message.animation or not (message.voice or message.document):
        return texts.NOT_A_SECRET
    return texts.ONE_FILE if incoming.album else texts.FILE_OR_WORDS if text.strip() else None


async def _take(turn: Turn, incoming: Incoming, text: str, place: Place | None) -> None:
    message = incoming.message
    if objection := _objection(incoming, text):
        await hide.ask(turn, place)
        return await turn.answer(objection)
    try:
        if message.voice:
            voice.require()
            if cast(timedelta, message.voice.duration).total_seconds() > MAX_SECONDS:
                raise NoteTooLong
            audio = await download(turn.api, message.voice, MAX_VOICE_NOTE_BYTES)
            await hide.dictate(turn, audio, place, incoming.ids)
        elif message.document:
            secret = await download(turn.api, message.document, MAX_SECRET_BYTES)
            await hide.start(turn, secret, place, incoming.ids)
        else:
            await hide.start(turn, text.encode(), place, incoming.ids, incoming.remarks)
    except (InvalidInput, Refused) as error:
        return await turn.answer(f"{texts.error(error)} {texts.NOTHING_HIDDEN}")
    if not message.voice:
        await turn.conversation.drop(Step)
    await turn.discard(*incoming.ids)

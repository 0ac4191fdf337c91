"""/hide in a private chat, up to the point where the request is recorded."""

from datetime import timedelta
from typing import cast

from bot import voice
from bot.chat.transport.incoming import Incoming, download
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import Refused
from bot.service import hide, requests
from bot.values import Place
from bot.values.conversation import Step
from bot.values.work import Dictate
from bot.voice.errors import MAX_SECONDS, MAX_VOICE_NOTE_BYTES, NoteTooLong
from stega_core import MAX_SECRET_BYTES
from stega_core.errors import InvalidInput


async def command(turn: Turn, incoming: Incoming) -> None:
    if incoming.argument.strip() or incoming.message.effective_attachment:
        await _take(turn, incoming, incoming.argument, None)
    else:
        await ask(turn, None)


async def ask(turn: Turn, origin: Place | None) -> None:
    place = await hide.ask(turn, origin)
    note = texts.goes_to(place.title) if place else texts.GROUP_NOT_ALLOWED if origin else ""
    await turn.say(f"{texts.ASK_SECRET}\n{note}".strip())


async def receive(turn: Turn, incoming: Incoming, step: Step) -> None:
    await _take(turn, incoming, incoming.text, step.place)


async def _take(turn: Turn, incoming: Incoming, text: str, place: Place | None) -> None:
    message = incoming.message
    try:
        if message.voice:
            voice.require()
            if cast(timedelta, message.voice.duration).total_seconds() > MAX_SECONDS:
                raise NoteTooLong
            audio = await download(turn.api, message.voice, MAX_VOICE_NOTE_BYTES)
            await requests.accept(turn, Dictate(audio=audio, place=place), incoming.ids)
        elif message.document and not message.animation:
            secret = await download(turn.api, message.document, MAX_SECRET_BYTES)
            await hide.start(turn, secret, place, incoming.ids)
        elif message.text:
            await hide.start(turn, text.encode(), place, incoming.ids, incoming.remarks)
        else:
            await turn.conversation.put(Step(awaits="secret", place=place))
            await turn.say(texts.NOT_A_SECRET)
            return
    except (InvalidInput, Refused) as error:
        await turn.say(f"{texts.error(error)} {texts.STILL_HERE}")
        return
    await turn.discard(*incoming.ids)
    if not message.voice:
        await turn.conversation.drop(Step)

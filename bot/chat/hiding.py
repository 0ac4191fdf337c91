"""/hide in a private chat, up to the point where the request is recorded."""

from collections.abc import Sequence

from bot import voice
from bot.chat import texts
from bot.chat.api import seconds
from bot.chat.incoming import Incoming, download
from bot.chat.turn import Turn
from bot.errors import Refused
from bot.service.notes import Step
from bot.storage import people
from bot.values import Dictate, Hide, Place
from bot.voice.errors import MAX_SECONDS, MAX_VOICE_NOTE_BYTES, NoteTooLong
from stega_core import MAX_SECRET_BYTES
from stega_core.errors import InvalidInput


async def command(turn: Turn, incoming: Incoming) -> None:
    message = incoming.message
    if incoming.argument.strip() or message.effective_attachment:
        await _take(turn, incoming, incoming.argument, None)
    else:
        await ask(turn, None)


async def ask(turn: Turn, origin: Place | None) -> None:
    place = await allowed(turn, origin)
    note = texts.goes_to(place.title) if place else texts.GROUP_NOT_ALLOWED if origin else ""
    await turn.notes.expect(Step(awaits="secret", place=place))
    await turn.say(f"{texts.ASK_SECRET}\n{note}".strip())


async def allowed(turn: Turn, place: Place | None) -> Place | None:
    return place if place and await turn.access.may_post(place.chat_id) else None


async def receive(turn: Turn, incoming: Incoming, step: Step) -> None:
    await _take(turn, incoming, incoming.text, step.place)


async def _take(turn: Turn, incoming: Incoming, text: str, place: Place | None) -> None:
    message = incoming.message
    try:
        if message.voice:
            voice.require()
            if seconds(message.voice.duration) > MAX_SECONDS:
                raise NoteTooLong
            audio = await download(turn.api, message.voice, MAX_VOICE_NOTE_BYTES)
            await turn.request(Dictate(audio=audio, place=place), incoming.ids)
            return
        if message.document and not message.animation:
            secret = await download(turn.api, message.document, MAX_SECRET_BYTES)
            await start(turn, secret, place, incoming.ids)
        elif message.text:
            await start(turn, text.encode(), place, incoming.ids, incoming.remark)
        else:
            await turn.notes.expect(Step(awaits="secret", place=place))
            await turn.say(texts.NOT_A_SECRET)
            return
    except (InvalidInput, Refused) as error:
        await turn.say(f"{error} {texts.STILL_HERE}")
    else:
        await turn.notes.end_step()


async def start(
    turn: Turn, secret: bytes, place: Place | None, discard: Sequence[int] = (), remark: str = ""
) -> None:
    chosen = await turn.db.call(people.preferences, turn.user_id)
    work = Hide(secret=secret, style=chosen.style, terms=chosen.terms, place=place, remark=remark)
    await turn.request(work, discard)

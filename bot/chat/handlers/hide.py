"""/hide in a private chat, up to the point where the request is recorded."""

from datetime import timedelta
from typing import cast

from bot import voice
from bot.chat.transport import formatting, kinds
from bot.chat.transport.files import download
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, outcomes, talk, texts
from bot.errors import Refused
from bot.service import hide, readers
from bot.values import Label, Place, Route
from bot.values.deferred import HeldSecret
from bot.values.questions import AskApproval, AskSecret, Question
from bot.voice.errors import MAX_SECONDS, MAX_VOICE_NOTE_BYTES, NoteTooLong
from stega_core import MAX_SECRET_BYTES, check_request
from stega_core.errors import InvalidInput


async def command(turn: Turn, incoming: Incoming) -> None:
    if incoming.is_bare:
        await ask(turn, None)
    else:
        await take(turn, incoming, incoming.argument, None)


async def ask(turn: Turn, origin: Place | None) -> None:
    place = await hide.ask(turn, origin)
    note = (
        texts.goes_to(place.title)
        if place
        else texts.GROUP_NOT_ALLOWED()
        if origin and not turn.disguised
        else ""
    )
    await turn.say(f"{texts.ASK_SECRET()}\n{note}".strip())


async def receive(turn: Turn, incoming: Incoming, question: AskSecret | AskApproval) -> None:
    await take(turn, incoming, incoming.text, question.place, question.route)


def objection(incoming: Incoming) -> str | None:
    """Only what is hidden whole may be deleted."""
    message = incoming.message
    if incoming.is_text or kinds.as_secret(message):
        return None
    if message.animation or not (message.voice or message.document):
        return texts.NOT_A_SECRET()
    if message.voice and incoming.argument.strip():
        return texts.NOTE_OR_WORDS()
    return texts.ONE_FILE() if incoming.album else None


def label_of(incoming: Incoming, text: str) -> Label | None:
    return Label(kind="text", spans=spans) if (spans := incoming.spans(text)) else None


async def secret_in(turn: Turn, incoming: Incoming, text: str) -> tuple[bytes, Label | None]:
    if file := incoming.message.document:
        caption = text.strip()
        spans = formatting.within(incoming.spans(text.lstrip()), 0, len(caption))
        label = Label(kind="file", name=file.file_name, caption=caption, spans=spans)
        return await download(turn.api, file, MAX_SECRET_BYTES), label
    return kinds.as_secret(incoming.message) or (text.encode(), label_of(incoming, text))


async def _ask_first(turn: Turn, held: HeldSecret, changes: tuple[str, ...]) -> None:
    """The message stays for its author to check, until they answer or the question lapses."""
    check_request(held.secret)
    # What they send in its place is for the same readers, and not for a conversation's.
    await turn.conversation.put(AskSecret(place=held.origin, route=held.route))
    ticket = await turn.conversation.put_off(held)
    for message_id in held.message_ids:
        await turn.deleter.later(turn.user_id, message_id, Question.seconds)
    question = " ".join([*map(outcomes.words, changes), texts.HIDE_AS_IT_IS()])
    if held.route:
        question += f"\n{talk.meant_for(held.route, await readers.names(turn, held.route))}"
    await turn.answer(question, keyboards.hide_anyway(ticket))


async def take(
    turn: Turn, incoming: Incoming, text: str, place: Place | None, route: Route | None = None
) -> None:
    note = incoming.message.voice
    if refusal := objection(incoming):
        if route is None:
            await hide.ask(turn, place)
        return await turn.answer(refusal)
    try:
        if note:
            voice.require()
            if cast(timedelta, note.duration).total_seconds() > MAX_SECONDS:
                raise NoteTooLong
            audio = await download(turn.api, note, MAX_VOICE_NOTE_BYTES)
            await hide.dictate(turn, audio, place, route, incoming.ids)
        else:
            secret, label = await secret_in(turn, incoming, text)
            if changes := incoming.changes(text):
                held = HeldSecret(
                    secret=secret,
                    label=label,
                    origin=place,
                    route=route,
                    message_ids=tuple(incoming.ids),
                )
                return await _ask_first(turn, held, changes)
            await hide.start(turn, secret, place, incoming.ids, label, route)
    except (InvalidInput, Refused) as error:
        return await turn.answer(f"{outcomes.error(error)} {texts.NOTHING_HIDDEN()}")
    if not note:
        await turn.conversation.drop(Question)
    await turn.discard(*incoming.ids)

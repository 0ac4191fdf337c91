"""Shows a voice note's transcript, with its doubtful names marked."""

import secrets

from telegram import MessageEntity

from bot.chat.delivery.secret import utf16_length
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, talk, texts
from bot.service import readers
from bot.values import Dictation, Place, Route
from bot.values.conversation import Step


async def offer(turn: Turn, dictation: Dictation, place: Place | None, route: Route | None) -> None:
    """In a protected message of its own, or in place of the one whose fix was tapped."""
    nonce, head, text = secrets.randbits(31), f"{texts.TRANSCRIPT()}\n\n", dictation.text
    marks = [
        MessageEntity(
            style, utf16_length(head + text[: d.start]), utf16_length(text[d.start : d.end])
        )
        for d in dictation.doubts
        for style in (MessageEntity.BOLD, MessageEntity.UNDERLINE)
    ]
    shown = f"{head}{text}\n\n{texts.DOUBTS() if marks else texts.NO_DOUBTS()}"
    if route:
        shown += f"\n{talk.meant_for(route, await readers.names(turn, route))}"
    buttons, message_id = keyboards.transcript(dictation, nonce), turn.tapped
    step = Step(
        awaits="approval",
        dictation=dictation,
        place=place,
        route=route,
        nonce=nonce,
        message_id=message_id,
    )
    earlier = await turn.conversation.step()
    await turn.conversation.put(step)
    if not (
        message_id and await turn.api.edit(turn.user_id, message_id, shown, buttons, entities=marks)
    ):
        doubts: set[bool] = set()
        sent = await turn.say(
            shown, buttons, lambda: doubts.add(True), entities=marks, protect_content=True
        )
        await turn.deleter.later(turn.user_id, sent.message_id, Step.seconds)
        await turn.conversation.amend(step, message_id=sent.message_id)
        await turn.discard(earlier.message_id if earlier else None)
        if doubts:
            await turn.say(texts.MAYBE_TWICE())

"""Shows a voice note's transcript, with its doubtful names marked."""

import secrets

from bot.chat.transport import formatting
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, talk, texts
from bot.service import readers
from bot.values import Dictation, Place, Route, Span
from bot.values.questions import AskApproval, AskLock, Question


async def offer(turn: Turn, dictation: Dictation, place: Place | None, route: Route | None) -> None:
    """In a protected message of its own, or in place of the one whose fix was tapped."""
    nonce, head, text = secrets.randbits(31), f"{texts.TRANSCRIPT()}\n\n", dictation.text
    spans = [
        Span(style=style, start=len(head) + doubt.start, end=len(head) + doubt.end)
        for doubt in dictation.doubts
        for style in ("bold", "underline")
    ]
    marks = formatting.entities(head + text, spans)
    shown = f"{head}{text}\n\n{texts.DOUBTS() if marks else texts.NO_DOUBTS()}"
    if route:
        shown += f"\n{talk.meant_for(route, await readers.names(turn, route))}"
    buttons, message_id = keyboards.transcript(dictation, nonce), turn.tapped
    question = AskApproval(
        dictation=dictation, place=place, route=route, nonce=nonce, message_id=message_id
    )
    earlier = await turn.conversation.question()
    await turn.conversation.put(question)
    if not (
        message_id and await turn.api.edit(turn.user_id, message_id, shown, buttons, entities=marks)
    ):
        sent = await turn.confide(shown, Question.seconds, buttons, entities=marks, protected=True)
        await turn.conversation.amend(question, message_id=sent)
        if isinstance(earlier, AskApproval | AskLock):
            await turn.discard(earlier.message_id)

"""Mends a voice note's transcript, and hides it once it is confirmed."""

from difflib import SequenceMatcher

from bot.chat.delivery.transcript import offer
from bot.chat.handlers import hide as hide_handler
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import Stale
from bot.service import hide
from bot.values import Dictation, Doubt
from bot.values.questions import AskApproval, Question


async def _pending(turn: Turn, nonce: str) -> AskApproval:
    question = await turn.conversation.get(AskApproval)
    if question is None or str(question.nonce) != nonce:
        raise Stale
    return question


def corrected(dictation: Dictation, doubt: Doubt, words: str) -> Dictation:
    shift = len(words) - (doubt.end - doubt.start)
    others = [
        other
        if other.start < doubt.start
        else Doubt(
            start=other.start + shift, end=other.end + shift, alternatives=other.alternatives
        )
        for other in dictation.doubts
        if other != doubt
    ]
    text = dictation.text[: doubt.start] + words + dictation.text[doubt.end :]
    return Dictation(text=text, doubts=tuple(others))


async def fix(turn: Turn, nonce: str, which: str, choice: str) -> None:
    question = await _pending(turn, nonce)
    try:
        doubt = question.dictation.doubts[int(which)]
        words = doubt.alternatives[int(choice)]
    except (IndexError, ValueError):
        raise Stale from None
    await offer(turn, corrected(question.dictation, doubt, words), question.place, question.route)


async def approve(turn: Turn, nonce: str) -> None:
    question = await _pending(turn, nonce)
    shown = [turn.tapped] if turn.tapped else []
    await hide.start(
        turn, question.dictation.text.encode(), question.place, shown, route=question.route
    )
    await turn.discard(*shown)
    await turn.conversation.drop(Question)


async def retype(turn: Turn, nonce: str) -> None:
    question = await _pending(turn, nonce)
    await turn.conversation.put(
        question.model_copy(update={"retyping": True, "message_id": turn.tapped})
    )
    await turn.say(texts.RETYPE())


def _is_remark(typed: str, heard: Dictation) -> bool:
    """Such as "yes", or one name. The secret typed out is much like its transcript."""
    likeness = SequenceMatcher(None, typed[:2000].lower(), heard.text.lower(), autojunk=False)
    return likeness.ratio() < 0.6


async def receive(turn: Turn, incoming: Incoming, question: AskApproval) -> None:
    """The user typed the secret, or spoke it again."""
    if incoming.is_text and not question.retyping and _is_remark(incoming.text, question.dictation):
        await turn.answer(texts.TAP_FIRST())
        return
    await hide_handler.receive(turn, incoming, question)
    if await turn.conversation.question() != question:
        await turn.discard(question.message_id)

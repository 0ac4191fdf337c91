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
from bot.values.conversation import Step


async def _pending(turn: Turn, nonce: str) -> tuple[Dictation, Step]:
    step = await turn.conversation.step()
    if step is None or step.dictation is None or str(step.nonce) != nonce:
        raise Stale
    return step.dictation, step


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
    dictation, step = await _pending(turn, nonce)
    try:
        doubt = dictation.doubts[int(which)]
        words = doubt.alternatives[int(choice)]
    except (IndexError, ValueError):
        raise Stale from None
    await offer(turn, corrected(dictation, doubt, words), step.place, step.route)


async def approve(turn: Turn, nonce: str) -> None:
    dictation, step = await _pending(turn, nonce)
    shown = [turn.tapped] if turn.tapped else []
    await hide.start(turn, dictation.text.encode(), step.place, shown, route=step.route)
    await turn.discard(*shown)
    await turn.conversation.drop(Step)


async def retype(turn: Turn, nonce: str) -> None:
    _, step = await _pending(turn, nonce)
    await turn.conversation.put(
        step.model_copy(update={"retyping": True, "message_id": turn.tapped})
    )
    await turn.say(texts.RETYPE())


def _is_remark(typed: str, heard: Dictation) -> bool:
    """Such as "yes", or one name. The secret typed out is much like its transcript."""
    likeness = SequenceMatcher(None, typed[:2000].lower(), heard.text.lower(), autojunk=False)
    return likeness.ratio() < 0.6


async def receive(turn: Turn, incoming: Incoming, step: Step) -> None:
    """The user typed the secret, or spoke it again."""
    unasked = None if step.retyping else step.dictation
    if incoming.is_text and unasked and _is_remark(incoming.text, unasked):
        await turn.answer(texts.TAP_FIRST())
        return
    await hide_handler.receive(turn, incoming, step)
    if await turn.conversation.step() != step:
        await turn.discard(step.message_id)

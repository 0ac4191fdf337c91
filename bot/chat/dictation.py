"""Shows a voice note's transcript with its doubtful names, and hides it once it is confirmed."""

import secrets
from difflib import SequenceMatcher

from telegram import MessageEntity

from bot.chat import hiding, keyboards, texts
from bot.chat.incoming import Incoming
from bot.chat.secrecy import utf16_length
from bot.chat.turn import Stale, Turn
from bot.service.notes import STEP_SECONDS, Step
from bot.values import Dictation, Doubt, Place


async def offer(turn: Turn, dictation: Dictation, place: Place | None) -> None:
    """In a protected message of its own, or in place of the one whose fix was tapped."""
    nonce, head, text = secrets.randbits(31), f"{texts.TRANSCRIPT}\n\n", dictation.text
    marks = [
        MessageEntity(
            style, utf16_length(head + text[: d.start]), utf16_length(text[d.start : d.end])
        )
        for d in dictation.doubts
        for style in (MessageEntity.BOLD, MessageEntity.UNDERLINE)
    ]
    shown = f"{head}{text}\n\n{texts.DOUBTS if marks else texts.NO_DOUBTS}"
    buttons, message_id = keyboards.transcript(dictation, nonce), turn.tapped
    step = Step(
        awaits="approval", dictation=dictation, place=place, nonce=nonce, message_id=message_id
    )
    earlier = await turn.notes.step()
    await turn.notes.expect(step)
    if not (
        message_id and await turn.api.edit(turn.user_id, message_id, shown, buttons, entities=marks)
    ):
        sent = await turn.say(shown, buttons, entities=marks, protect_content=True)
        await turn.api.delete_later(turn.user_id, sent.message_id, STEP_SECONDS)
        await turn.notes.step_shown(step, sent.message_id)
        await turn.discard(earlier.message_id if earlier else None)


async def _pending(turn: Turn, nonce: str) -> tuple[Dictation, Step]:
    step = await turn.notes.step()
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
    await offer(turn, corrected(dictation, doubt, words), step.place)


async def approve(turn: Turn, nonce: str) -> None:
    dictation, step = await _pending(turn, nonce)
    shown = [turn.tapped] if turn.tapped else []
    await hiding.start(turn, dictation.text.encode(), step.place, shown)
    await turn.notes.end_step()


async def retype(turn: Turn, nonce: str) -> None:
    _, step = await _pending(turn, nonce)
    await turn.notes.expect(step.model_copy(update={"retyping": True, "message_id": turn.tapped}))
    await turn.say(texts.RETYPE)


def _is_remark(typed: str, heard: Dictation) -> bool:
    """Such as "yes", or one name. The secret typed out is much like its transcript."""
    likeness = SequenceMatcher(None, typed[:2000].lower(), heard.text.lower(), autojunk=False)
    return likeness.ratio() < 0.6


async def receive(turn: Turn, incoming: Incoming, step: Step) -> None:
    """The user typed the secret, or spoke it again."""
    unasked = None if step.retyping else step.dictation
    if incoming.message.text and unasked and _is_remark(incoming.text, unasked):
        await turn.say(f"{texts.TAP_FIRST} {texts.STILL_HERE}")
        return
    await hiding.receive(turn, incoming, step)
    if await turn.notes.step() != step:
        await turn.discard(step.message_id)

"""Hands a secret to the person who asked: covered, protected, and deleted after a time."""

import asyncio
import re

from telegram import Message, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest

from bot.chat import revealing, texts
from bot.chat.api import Unreachable
from bot.chat.turn import Turn
from bot.service import finding
from bot.service.notes import Step
from bot.storage import people, requests, stories
from bot.storage.models import Request
from bot.values import Outcome, Reveal

_ALTERED = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\xa0\u030a\u0333\u033f\u2028-\u202e]"  # Chats change these,
    r"|\A[\s\u2000-\u200f\ufeff]|[\s\u2000-\u200f\ufeff]\Z"  # and trim these.
)


def as_message(secret: bytes) -> str | None:
    """The secret as text, if a message would carry it unchanged."""
    try:
        text = secret.decode()
    except UnicodeError:
        return None
    return None if len(text) > MessageLimit.MAX_TEXT_LENGTH or _ALTERED.search(text) else text


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


async def deliver(turn: Turn, request: Request, work: Reveal, outcome: Outcome) -> None:
    if work.passphrase:
        await _after_passphrase(turn, work, outcome)
    if outcome.error:
        again = outcome.remedy == "passphrase" and work.passphrase
        await turn.show(f"{outcome.error} {texts.TRY_PASSPHRASE}" if again else outcome.error)
        return
    remarks = [texts.revealed(turn.deployment.settings.secret_seconds)]
    if not request.sent:
        if not (outcome.secret and await _claim(turn, work.series)):
            await revealing.nothing_found(turn, work.text)
            return
        if not await _hand_over(turn, request, work.series, outcome.secret, remarks):
            await turn.show(texts.NOT_DELIVERED)
            return
    if work.series:
        await turn.db.call(stories.note_reading, work.series, turn.user_id)
        await finding.forget_parts(turn.notes, work.series)
        story = await turn.db.call(stories.get, work.series)
        if story and story.terms.read_once:
            remarks.append(texts.USED_UP if story.ended else texts.AUTHOR_READ)
    await turn.show(" ".join(remarks))


async def _after_passphrase(turn: Turn, work: Reveal, outcome: Outcome) -> None:
    if outcome.remedy == "passphrase":
        return
    await turn.instance.intake.forgive_guess(turn.id)
    step = await turn.notes.step()
    if step is None or step.text != work.text:
        return
    if outcome.remedy == "parts":
        await turn.notes.expect(Step(awaits="parts", text=work.text, passphrase=work.passphrase))
    else:
        await turn.notes.end_step()


async def _claim(turn: Turn, series: bytes | None) -> bool:
    """Waits while a rival's delivery of a read-once secret may yet fail."""
    if series is None:
        return True
    while (won := await turn.db.call(stories.claim, series, turn.user_id, turn.id)) is None:
        await asyncio.sleep(0.5)
    return won


async def _hand_over(
    turn: Turn, request: Request, series: bytes | None, secret: bytes, remarks: list[str]
) -> bool:
    doubts = [True] if request.sending else []
    await turn.db.call(requests.change, turn.id, sending=True)
    try:
        message = await _send(turn, secret, doubts)
    except (Unreachable, BadRequest) as error:
        if series and not doubts:
            await turn.db.call(stories.release, series, turn.id)
        if isinstance(error, Unreachable):
            raise
        return False
    seconds = turn.deployment.settings.secret_seconds
    await turn.api.delete_later(turn.user_id, message.message_id, seconds)
    await turn.db.call(requests.change, turn.id, sent=str(message.message_id))
    if series:
        await turn.db.call(people.remember, {turn.user_id: message.chat.full_name or ""})
    remarks += [texts.MAYBE_TWICE] * bool(doubts)
    return True


async def _send(turn: Turn, secret: bytes, doubts: list[bool]) -> Message:
    def in_doubt() -> None:
        doubts.append(True)

    if text := as_message(secret):
        cover = [MessageEntity(MessageEntity.SPOILER, 0, utf16_length(text))]
        try:
            message = await turn.say(text, entities=cover, protect_content=True, in_doubt=in_doubt)
        except BadRequest:  # It has nothing that Telegram counts as visible.
            pass
        else:
            if message.text == text:
                return message
            await turn.discard(message.message_id)
    name = "secret.txt" if secret.decode(errors="ignore").encode() == secret else "secret.bin"
    send = turn.api.bot.send_document
    return await turn.api.call(
        lambda: send(turn.user_id, secret, filename=name, protect_content=True),
        turn.patience,
        in_doubt,
    )

"""Hands a secret to the person who asked: covered, protected, and deleted after a time."""

import re

from telegram import Message, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest

from bot.chat.turn import Turn
from bot.chat.ui import keyboards, texts
from bot.errors import NotSent
from bot.service import reveal
from bot.service.requests import Pending
from bot.values.work import Failure, Outcome, Reveal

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


async def announce(turn: Turn, started: reveal.Started) -> None:
    if isinstance(started, reveal.NoSecret):
        answer = " ".join([texts.NO_SECRET] + [texts.LACKING_KEY] * started.lacking_key)
        await turn.show(answer, keyboards.passphrase(started.ticket))
    elif started == "needs_passphrase":
        await turn.say(texts.ASK_PASSPHRASE)


async def deliver(turn: Turn, request: Pending, work: Reveal, outcome: Outcome) -> None:
    seconds = turn.deployment.settings.secret_seconds

    async def send(handover: reveal.Handover) -> int:
        try:
            message = await _send(turn, handover)
        except BadRequest:
            raise NotSent from None
        handover.name = message.chat.full_name or ""
        await turn.api.deletions.schedule(turn.user_id, message.message_id, seconds)
        return message.message_id

    try:
        result = await reveal.deliver(turn, request, work, outcome, send)
    except NotSent:
        await turn.show(texts.NOT_DELIVERED)
        return
    if isinstance(result, reveal.Delivered):
        await turn.show(" ".join([texts.revealed(seconds), *map(texts.words, result.remarks)]))
    elif isinstance(result, Failure):
        again = result.code in reveal.WRONG_PASSPHRASE and work.passphrase
        await turn.show(" ".join([texts.failure(result)] + [texts.TRY_PASSPHRASE] * bool(again)))
    else:
        await announce(turn, result)


async def _send(turn: Turn, handover: reveal.Handover) -> Message:
    def in_doubt() -> None:
        handover.in_doubt = True

    secret = handover.secret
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

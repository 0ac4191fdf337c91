"""Hands a secret to the person who asked: covered, and deleted after a time."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count

from telegram import Message, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest

from bot.chat.turn import Turn
from bot.chat.ui import keyboards, texts
from bot.errors import NotSent
from bot.service import reveal
from bot.service.requests import Pending
from bot.values.work import Outcome, Reveal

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
        await (turn.show if turn.tapped else turn.answer)(
            answer, keyboards.passphrase(started.ticket)
        )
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
        await turn.deleter.later(turn.user_id, message.message_id, seconds)
        return message.message_id

    try:
        result = await reveal.deliver(turn, request, work, outcome, send)
    except NotSent:
        result = None
    if isinstance(result, reveal.Delivered):
        remarks = [texts.MAYBE_TWICE] * request.sending + list(map(texts.words, result.remarks))
        await turn.show(" ".join([texts.revealed(seconds), *remarks]))
        return
    if isinstance(result, reveal.NoSecret):
        await announce(turn, result)
    elif result:
        again = result.code in reveal.WRONG_PASSPHRASE and work.passphrase
        await turn.show(" ".join([texts.failure(result)] + [texts.TRY_PASSPHRASE] * bool(again)))
    else:
        await turn.show(texts.NOT_DELIVERED)
    if request.sending:
        await turn.say(texts.MAYBE_LEFT)


async def _send(turn: Turn, handover: reveal.Handover) -> Message:
    secret, bot, tries = handover.secret, turn.api.bot, count()

    async def send(request: Callable[..., Awaitable[Message]]) -> Message:
        async def attempt(topic: int | None) -> Message:
            if next(tries):
                await handover.confirm()
            return await request(message_thread_id=topic, protect_content=handover.protected)

        return await turn.send(attempt, partial(setattr, handover, "in_doubt", True))

    if text := as_message(secret):
        cover = [MessageEntity(MessageEntity.SPOILER, 0, utf16_length(text))]
        with suppress(BadRequest):  # It has nothing that Telegram counts as visible.
            message = await send(
                partial(
                    bot.send_message,
                    turn.user_id,
                    text,
                    entities=cover,
                    disable_web_page_preview=True,
                )
            )
            if message.text == text:
                return message
            await turn.discard(message.message_id)
    name = "secret.txt" if secret.decode(errors="ignore").encode() == secret else "secret.bin"
    return await send(partial(bot.send_document, turn.user_id, secret, filename=name))

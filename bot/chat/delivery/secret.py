"""Hands a secret to the person who asked: covered, and deleted after a time."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count

from telegram import Message, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest

from bot.chat.transport import kinds
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, outcomes, texts
from bot.chat.ui import talk as words
from bot.errors import NotSent
from bot.service import reveal, talk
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


def _cover(text: str) -> list[MessageEntity]:
    return [MessageEntity(MessageEntity.SPOILER, 0, utf16_length(text))]


async def announce(turn: Turn, started: reveal.Started | None, forwarded: str = "") -> None:
    """Only a forwarded text goes into a button, since a typed one may be a secret."""
    if isinstance(started, reveal.NoSecret):
        answer = " ".join([texts.NO_SECRET()] + [texts.LACKING_KEY()] * started.lacking_key)
        page = keyboards.page(turn.deployment.settings.web_url, forwarded)
        buttons = keyboards.passphrase(started.ticket, page)
        await (turn.show if turn.tapped else turn.answer)(answer, buttons)
    elif started == "needs_passphrase":
        await turn.say(texts.ASK_PASSPHRASE())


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
    again = (
        isinstance(result, Failure) and result.code in reveal.WRONG_PASSPHRASE and work.passphrase
    )
    if isinstance(result, reveal.Delivered):
        await _introduce(turn, request, result)
    elif isinstance(result, reveal.NoSecret):
        await announce(turn, result)
    elif result:
        await turn.show(
            " ".join([outcomes.failure(result)] + [texts.TRY_PASSPHRASE()] * bool(again))
        )
    else:
        await turn.show(texts.NOT_DELIVERED())
    if request.sending and not isinstance(result, reveal.Delivered):
        await turn.say(texts.MAYBE_LEFT())
    if not again:
        turn.tapped = None  # What follows is about the next story.
        await announce(turn, await reveal.go_on(turn, work))


async def _introduce(turn: Turn, request: Pending, result: reveal.Delivered) -> None:
    remarks = [texts.MAYBE_TWICE()] * request.sending + list(map(outcomes.words, result.remarks))
    text = " ".join([texts.revealed(turn.deployment.settings.secret_seconds), *remarks])
    if result.sender:
        shown = await turn.show(
            f"{words.sender(result.sender)}\n{text}", words.reply(request.sent[0])
        )
    else:
        shown = await turn.show(text)
    await talk.note_answer(turn, shown, result.sender)


async def _send(turn: Turn, handover: reveal.Handover) -> Message:
    secret, bot, tries = handover.secret, turn.api.bot, count()

    async def send(request: Callable[..., Awaitable[Message]]) -> Message:
        async def attempt(topic: int | None) -> Message:
            if next(tries):
                await handover.confirm()
            return await request(message_thread_id=topic, protect_content=handover.protected)

        return await turn.send(attempt, partial(setattr, handover, "in_doubt", True))

    if (label := handover.label) and label.kind == "file":
        cover = _cover(label.caption) if label.caption else None
        file = partial(bot.send_document, turn.user_id, secret, label.caption or None)
        return await send(
            partial(file, caption_entities=cover, filename=label.name or "secret.bin")
        )
    if label:
        with suppress(BadRequest):  # It then comes as the text that it was hidden as.
            return await send(kinds.sender(bot, turn.user_id, secret, label))
    if text := as_message(secret):
        cover = _cover(text)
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

"""Hands a secret to the person who asked: covered, and deleted after a time."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count

from telegram import InputMediaDocument, Message
from telegram.constants import MessageLimit
from telegram.error import BadRequest, TelegramError

from bot.chat.transport import formatting, kinds
from bot.chat.turn import Turn
from bot.chat.ui import keyboards, outcomes, texts
from bot.chat.ui import talk as words
from bot.errors import NotSent
from bot.service import reveal, talk
from bot.service.requests import Pending
from bot.values import Label, Span
from bot.values.markup import as_plain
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


async def announce(turn: Turn, started: reveal.Started | None, forwarded: str = "") -> None:
    """Only a forwarded text goes into a button, since a typed one may be a secret."""
    if isinstance(started, reveal.NoSecret):
        answer = texts.NO_SECRET()
        if started.lacking_key:
            answer += f" {texts.LACKING_KEY()}"
        page = keyboards.page(turn.deployment.settings.web_url, forwarded)
        buttons = keyboards.passphrase(started.ticket, page)
        await (turn.show if turn.tapped else turn.answer)(answer, buttons)
    elif started == "needs_passphrase":
        await turn.say(texts.ASK_PASSPHRASE())


async def deliver(turn: Turn, request: Pending, work: Reveal, outcome: Outcome) -> bool:
    """True if it is done with the text, and waits for no passphrase and no other story in it."""
    seconds = turn.deployment.settings.secret_seconds

    async def send(handover: reveal.Handover) -> int:
        try:
            async with turn.placeholder(seconds, handover.protected) as message:
                await _fill(turn, message, handover)
        except TelegramError:
            raise NotSent from None
        handover.name = message.chat.full_name or ""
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
    elif result == "read_already":
        await turn.discard(turn.tapped)
    elif isinstance(result, Failure):
        await turn.show(outcomes.failure(result) + (f" {texts.TRY_PASSPHRASE()}" if again else ""))
    else:
        await turn.show(texts.NOT_DELIVERED())
    if again:
        return False
    turn.tapped = None  # What follows is about the next story.
    await announce(turn, started := await reveal.go_on(turn, work))
    return started is None


async def _introduce(turn: Turn, request: Pending, result: reveal.Delivered) -> None:
    seconds, sender, answers = (
        turn.deployment.settings.secret_seconds,
        result.sender,
        result.answers,
    )
    lines = [words.sender(sender)] if sender else []
    if sender and sender.route.answers:  # In the circle.
        lines.append(words.also_to(sender))
    if answers:
        lines.append(words.in_answer(answers))
    lines.append(" ".join([texts.revealed(seconds), *map(outcomes.words, result.remarks)]))
    buttons = words.reply(request.sent[-1], sender) if sender else None
    shown = await turn.show("\n".join(lines), buttons)
    await talk.note_answer(turn, shown, sender)
    if answers and answers.words:
        text = f"{words.had_written(answers)} {answers.words}"
        spoiler = Span(style="spoiler", start=len(text) - len(answers.words), end=len(text))
        quote = await turn.confide(text, seconds, entities=formatting.entities(text, [spoiler]))
        await talk.note_answer(turn, quote, sender)


async def _fill(turn: Turn, message: Message, handover: reveal.Handover) -> None:
    """Edits the secret in: as text if a message would carry it unchanged, and else as a file."""
    secret, label, tries = handover.secret, handover.label or Label(kind="text"), count()

    async def edit(request: Callable[[], Awaitable[Message | bool]]) -> Message | bool:
        async def attempt() -> Message | bool:
            if next(tries):
                await handover.confirm()
            return await request()

        try:
            return await turn.api.call(attempt, 600, partial(setattr, handover, "in_doubt", True))
        except BadRequest as error:
            return "not modified" in error.message

    if label.kind != "file" and (text := as_message(secret)):
        spans = [kinds.map_link(text)] if label.kind == "location" else label.spans
        cover = formatting.covered(text, spans)
        shown = await edit(
            partial(message.edit_text, text, entities=cover, disable_web_page_preview=True)
        )
        if shown.text == text if isinstance(shown, Message) else shown:
            return
    secret = as_plain(secret, handover.label)
    is_text = label.kind != "file" and secret.decode(errors="ignore").encode() == secret
    file = InputMediaDocument(
        secret,
        label.caption or None,
        caption_entities=formatting.covered(label.caption, label.spans),
        filename=label.name or ("secret.txt" if is_text else "secret.bin"),
    )
    if not await edit(partial(message.edit_media, file)):
        raise NotSent

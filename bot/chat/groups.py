"""Messages in a group. The bot answers in private, and leaves as little there as it can."""

import asyncio
from contextlib import suppress

from telegram import Chat, Message
from telegram.error import TelegramError

from bot.chat import errands, revealing, texts
from bot.chat.incoming import Incoming
from bot.chat.turn import Instance, Turn
from bot.service.notes import Errand
from bot.storage import facts, fleeting, groups
from bot.values import Exposed, Place
from stega_core.errors import InvalidInput

_COMMANDS = ("hide", "reveal")
_CLAIM_SECONDS = 86400


def concerns_us(incoming: Incoming) -> bool:
    """A bot that is an admin sees every message, and most need no database."""
    message = incoming.message
    moved = message.migrate_to_chat_id or message.migrate_from_chat_id
    return bool(
        incoming.command in _COMMANDS
        or moved
        or message.forum_topic_created
        or message.forum_topic_edited
    )


def exposes(incoming: Incoming) -> bool:
    has_secret = incoming.argument.strip() or incoming.message.effective_attachment
    return incoming.command == "hide" and bool(has_secret)


def _place(message: Message) -> Place:
    topic_id = message.message_thread_id if message.is_topic_message else None
    return Place(chat_id=message.chat_id, topic_id=topic_id, title=message.chat.title or "")


async def handle(turn: Turn, incoming: Incoming, edited: bool) -> None:
    message, place = incoming.message, _place(incoming.message)
    await _observe(turn.instance, message)
    if incoming.command not in _COMMANDS or not await _is_ours(turn.instance, incoming):
        return
    exposed = exposes(incoming)
    if edited and not exposed:
        return
    try:
        if exposed and not message.sender_chat:
            if await _claim(turn, incoming):
                secret = incoming.argument.encode() if message.text else b""
                await turn.request(Exposed(secret=secret, origin=place, message_id=message.id))
            return
    finally:
        if exposed:
            await turn.api.discard(place.chat_id, incoming.ids)
    if message.sender_chat:
        if await _claim(turn, incoming):
            answer = texts.ANONYMOUS_EXPOSED if exposed else texts.ANONYMOUS
            await errands.notice(turn.api, place, answer)
    else:
        await _serve(turn, incoming, place)
    await turn.api.discard(place.chat_id, incoming.ids)


async def _serve(turn: Turn, incoming: Incoming, place: Place) -> None:
    errand = Errand(kind="hide", origin=place)
    if incoming.command == "reveal":
        errand = Errand(kind="reveal", origin=place)
        with suppress(InvalidInput, TelegramError):
            errand = errand.model_copy(update={"text": await revealing.offered(turn, incoming)})
    # Of several instances that got it, one that can see the story goes first, then the one named.
    blind = errand.kind == "reveal" and not errand.text
    unnamed = incoming.addressee not in (None, turn.api.bot.username.lower())
    await asyncio.sleep(2 * blind + unnamed)
    if await _claim(turn, incoming):
        await errands.begin(turn, errand)


async def _is_ours(instance: Instance, incoming: Incoming) -> bool:
    """Telegram gives a reply to the bot replied to, whichever bot the command names."""
    bot, replied = instance.api.bot, incoming.replied
    if incoming.addressee in (None, bot.username.lower()):
        return True
    if replied and replied.from_user and replied.from_user.id == bot.id:
        return True
    return bool(await instance.deployment.database.call(facts.get, f"bot {incoming.addressee}"))


async def _claim(turn: Turn, incoming: Incoming) -> bool:
    """True for one instance only. In a basic group each bot has its own ids for messages."""
    message = incoming.message
    number = message.message_id if message.chat.type == Chat.SUPERGROUP else turn.user_id
    name = turn.deployment.keyring.alias(message.chat_id, number, message.date, incoming.text)
    return await turn.db.call(fleeting.mark, name, str(turn.api.bot.id), _CLAIM_SECONDS)


async def _observe(instance: Instance, message: Message) -> None:
    database, chat_id = instance.deployment.database, message.chat_id
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        old, new = message.migrate_from_chat_id or chat_id, message.migrate_to_chat_id or chat_id
        await database.call(groups.move, old, new)
    opening = message.reply_to_message or message
    topic = message.forum_topic_edited or opening.forum_topic_created
    if topic and topic.name and message.message_thread_id:
        allowed = await database.call(groups.allowed, instance.deployment.settings.allowed_chats)
        if chat_id in allowed:
            renamed = message.forum_topic_edited is not None
            await database.call(
                groups.see_topic, chat_id, message.message_thread_id, topic.name, renamed
            )

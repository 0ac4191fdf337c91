"""Messages in a group. The bot answers in private, and leaves as little there as it can."""

import asyncio
from contextlib import suppress

from telegram import Chat, Message, Update
from telegram.error import TelegramError

from bot.chat.handlers import handoff, hide, reveal, storyteller
from bot.chat.transport.api import FOREVER
from bot.chat.transport.directory import is_present
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import Unreachable
from bot.service import chats, requests
from bot.values import Place
from bot.values.deferred import FromGroup, HideInGroup, RevealInGroup
from bot.values.work import Exposed
from stega_core.errors import InvalidInput


def _is_command(incoming: Incoming) -> bool:
    """Any bot may have /settings or /admin, so those are ours only if they name a bot."""
    named = incoming.addressee and incoming.command in ("settings", "cancel", "admin")
    return bool(incoming.private_command or incoming.command == "reveal" or named)


def movement(update: Update) -> chats.Movement | None:
    """A group may hide the message that says so, and only an admin gets the other update."""
    if message := update.message:
        people = message.new_chat_members or filter(None, [message.left_chat_member])
        if ids := [user.id for user in people]:
            return chats.Movement(ids, bool(message.new_chat_members), message.date.timestamp())
    elif change := update.chat_member:
        member = change.new_chat_member
        if is_present(member) != is_present(change.old_chat_member):
            return chats.Movement([member.user.id], is_present(member), change.date.timestamp())
    return None


def concerns_us(incoming: Incoming, disguised: bool) -> bool:
    """A bot that is an admin sees every message, and most need no database."""
    message = incoming.message
    moved = message.migrate_to_chat_id or message.migrate_from_chat_id
    return bool(
        _is_command(incoming)
        or (disguised and incoming.command == "story")
        or message.media_group_id  # The caption may be on another of its files.
        or moved
        or message.forum_topic_created
        or message.forum_topic_edited
    )


def _place(message: Message) -> Place:
    topic_id = message.message_thread_id if message.is_topic_message else None
    return Place(chat_id=message.chat_id, topic_id=topic_id, title=message.chat.title or "")


async def handle(turn: Turn, incoming: Incoming, edited: bool) -> None:
    message, place = incoming.message, _place(incoming.message)
    await _observe(turn, message)
    if turn.disguised and incoming.command == "story":
        wanted = (
            not edited
            and await _is_ours(turn, incoming)
            and await turn.access.may_hear(place.chat_id)
        )
        if wanted and await _claim(turn, incoming):
            await storyteller.in_group(turn, incoming, place)
    elif turn.outsider or not (_is_command(incoming) and await _is_ours(turn, incoming)):
        turn.in_view.clear()
    elif edited and not incoming.exposes:
        return
    elif incoming.command in ("hide", "reveal") and not incoming.exposes:
        if await _serve(turn, incoming, place) and turn.disguised:
            await _warn(turn.follow_up("warning"), incoming, place)
        await turn.deleter.now(place.chat_id, incoming.ids)
    elif not await _claim(turn, incoming):  # Another instance warns. This one may have the right.
        await turn.deleter.now(place.chat_id, incoming.ids)
        turn.in_view.clear()
    elif not message.sender_chat:
        await _warn(turn, incoming, place)
        turn.in_view.clear()


async def _warn(turn: Turn, incoming: Incoming, place: Place) -> None:
    """Records that the message is to be deleted, and its sender told."""
    text = incoming.argument if incoming.command == "hide" and incoming.is_text else ""
    first, *more = incoming.ids
    work = Exposed(
        secret=text.encode() if text.strip() else b"",
        label=hide.label_of(incoming, text),
        changes=incoming.changes(text),
        command=incoming.command or "hide",
        origin=place,
        message_id=first,
        more_ids=tuple(more),
        album=incoming.album,
    )
    await requests.accept(turn, work)


async def clear_up(turn: Turn, incoming: Incoming) -> None:
    """Deletes a secret that no request will see to, and tells its sender. It needs no database."""
    place, deleted = _place(incoming.message), True
    for message_id in incoming.ids:
        deleted &= await turn.api.delete(place.chat_id, message_id, FOREVER)
    if not incoming.message.sender_chat:
        with suppress(Unreachable):
            await turn.say(
                texts.exposed(
                    incoming.private_command or "hide", place.title, deleted, incoming.album
                )
            )
            return
    await handoff.notice(
        turn, place, texts.publicly(texts.ANONYMOUS_EXPOSED(), deleted and not incoming.album)
    )


async def _serve(turn: Turn, incoming: Incoming, place: Place) -> bool:
    """Whether this instance went on with it in private."""
    if incoming.message.sender_chat:
        if await _claim(turn, incoming):
            await handoff.notice(turn, place, texts.ANONYMOUS())
        return False
    asked: FromGroup = HideInGroup(origin=place)
    if incoming.command == "reveal":
        asked = RevealInGroup(origin=place)
        with suppress(InvalidInput, TelegramError):
            asked = RevealInGroup(origin=place, text=await reveal.offered(turn, incoming))
    # Of several instances that got it, one that can see the story goes first, then the one named.
    blind = isinstance(asked, RevealInGroup) and not asked.text
    unnamed = incoming.addressee not in (None, turn.api.bot.username.lower())
    await asyncio.sleep(2 * blind + unnamed)
    if claimed := await _claim(turn, incoming):
        await handoff.begin(turn, asked)
    return claimed


async def _is_ours(turn: Turn, incoming: Incoming) -> bool:
    """Telegram gives a reply to the bot replied to, whichever bot the command names."""
    bot, replied = turn.api.bot, incoming.replied
    if incoming.addressee is None or incoming.addressee == bot.username.lower():
        return True
    if replied and replied.from_user and replied.from_user.id == bot.id:
        return True
    return await chats.is_registered(turn.deployment, incoming.addressee)


async def _claim(turn: Turn, incoming: Incoming) -> bool:
    """True for one instance only. In a basic group each bot has its own ids for messages."""
    message = incoming.message
    number = message.message_id if message.chat.type == Chat.SUPERGROUP else turn.user_id
    return await chats.claim(turn, message.chat_id, number, str(message.date), incoming.text)


async def _observe(turn: Turn, message: Message) -> None:
    chat_id, thread = message.chat_id, message.message_thread_id
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        old, new = message.migrate_from_chat_id or chat_id, message.migrate_to_chat_id or chat_id
        await chats.group_moved(turn.deployment, old, new)
    renamed = message.forum_topic_edited
    topic = renamed or (message.reply_to_message or message).forum_topic_created
    if topic and topic.name and thread:
        await chats.see_topic(turn.deployment, chat_id, thread, topic.name, renamed is not None)

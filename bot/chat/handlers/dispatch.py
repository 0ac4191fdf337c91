"""Routes an update, and sees that it ends with an answer, and with no secret left unmentioned."""

import logging
from contextlib import suppress

from telegram import CallbackQuery, Message
from telegram.error import TelegramError

from bot.chat.handlers import group, private
from bot.chat.transport.batches import Batch
from bot.chat.transport.directory import is_present
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.chat.ui import locale, outcomes, storyteller, texts
from bot.errors import GaveUp, Stale, Unreachable
from bot.service import chats, circle, languages, requests
from stega_core import StegaError

log = logging.getLogger(__name__)


def prepare(turn: Turn, batch: Batch) -> None:
    """Notes where the answer goes, its language, and which messages may hold a secret."""
    user = batch.updates[0].effective_user
    turn.app_locale = locale.supported(user.language_code if user else None)
    locale.speak(turn.app_locale)
    message, incoming = batch.updates[0].effective_message, batch.incoming
    if not turn.here and isinstance(message, Message) and message.is_topic_message:
        turn.topic = message.message_thread_id
    if incoming and (incoming.exposes if turn.here else not private.is_harmless(turn, incoming)):
        turn.in_view = set(incoming.ids)


async def take(turn: Turn, batch: Batch, *, poisonous: bool) -> None:
    prepare(turn, batch)  # It may have grown.
    update, incoming, notice = batch.updates[0], batch.incoming, None
    try:
        turn.outsider = turn.disguised and not await turn.access.is_admitted()
        if poisonous:
            raise GaveUp
        if turn.here and (movement := group.movement(update)):
            return await chats.see_movement(turn.deployment, turn.here, movement)
        if turn.here and (change := update.my_chat_member):
            if is_present(change.old_chat_member) and not is_present(change.new_chat_member):
                title = change.chat.title or ""
                await circle.see_kick(turn, turn.here, title, turn.api.bot.username)
            return
        if incoming and update.edited_message and await _is_reaction(turn, incoming.message):
            return
        if incoming and not turn.here and await _sleeps_on(turn, incoming):
            turn.outsider = True
            if not incoming.command:  # It may be a secret, which the storyteller can't mention.
                await turn.discard(*turn.in_view)
        if not turn.outsider:
            wrote = not turn.here and (incoming or update.callback_query)
            seen = (
                languages.see_locale(turn, turn.app_locale) if wrote else languages.locale_of(turn)
            )
            locale.speak(await seen or turn.app_locale)
            if wrote and turn.disguised:
                await circle.note_visit(turn)
        notice = await _handle(turn, update.callback_query, incoming, bool(update.edited_message))
        if incoming and (incoming.exposes or not turn.here) and not turn.outsider:
            for message in incoming.messages:
                if message.message_id not in turn.deleted:
                    await chats.note_known(turn, *_content(turn, message))
    except Stale:
        notice = texts.STALE()
    except StegaError as error:
        notice = outcomes.error(error)
    except Unreachable:
        pass
    except Exception:
        log.exception("An update could not be handled")
        notice = texts.FAILED()
    if turn.outsider:
        turn.in_view.clear()
        notice = notice and (storyteller.STALE() if update.callback_query else storyteller.FAILED())
    with suppress(TelegramError, Unreachable):
        if incoming and turn.here and turn.in_view:
            await group.clear_up(turn, incoming)
        await _answer(turn, update.callback_query, notice)


async def _sleeps_on(turn: Turn, incoming: Incoming) -> bool:
    """In a chat that has been cleared, whoever picks up the phone finds the storyteller."""
    is_asleep = turn.disguised and not turn.outsider and await circle.is_asleep(turn)
    return is_asleep and not await private.wakes(turn, incoming)


def _content(turn: Turn, message: Message) -> tuple[str | int | None, ...]:
    file = getattr(message.effective_attachment, "file_unique_id", None)
    return turn.instance.bot_id, message.chat_id, message.message_id, Incoming(message).text, file


async def _is_reaction(turn: Turn, edited: Message) -> bool:
    return edited.edit_date is None or await chats.is_known(turn, *_content(turn, edited))


async def _handle(
    turn: Turn, query: CallbackQuery | None, incoming: Incoming | None, edited: bool
) -> str | None:
    if query:
        if turn.here or query.message is None or query.message.chat.id != turn.user_id:
            raise Stale
        turn.tapped = query.message.message_id if isinstance(query.message, Message) else None
        return await private.tap(turn, query.data or "")
    if incoming is None:
        await requests.wake(turn)
    else:
        await (group.handle if turn.here else private.handle)(turn, incoming, edited)
    return None


async def _answer(turn: Turn, query: CallbackQuery | None, notice: str | None) -> None:
    if query:
        with suppress(TelegramError):  # Too late for the tap, so it goes in a message.
            text = notice and notice[:200]
            await turn.api.call(lambda: query.answer(text, show_alert=bool(text)), patience=5)
            return
    if notice or (turn.in_view and not turn.here):
        await turn.answer(notice or "")


async def delayed(turn: Turn, batch: Batch, trouble: str) -> None:
    """The database keeps the update waiting. A secret in a group can't wait for that."""
    incoming, notice = batch.incoming, texts.delayed(trouble)
    if turn.outsider or (incoming and incoming.command == "story"):
        if incoming and not turn.here:
            await turn.say(storyteller.BUSY())
    elif incoming and turn.here and incoming.exposes:
        await group.clear_up(turn, incoming)
    elif incoming and turn.here:
        if incoming.command:
            await turn.say(notice)
    elif incoming or batch.updates[0].callback_query:
        await turn.say(f"{notice} {texts.STILL_HERE()}" if turn.in_view else notice)

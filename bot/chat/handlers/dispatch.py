"""Takes each update once, in each user's order, with different users' side by side."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any
from weakref import WeakValueDictionary

from telegram import CallbackQuery, Chat, Message, Update
from telegram.error import TelegramError

from bot.chat.handlers import group, private
from bot.chat.transport.api import Api
from bot.chat.transport.incoming import Incoming, is_typed, may_continue
from bot.chat.turn import Turn
from bot.chat.ui import texts
from bot.errors import Stale, StorageDown, Unreachable
from bot.runtime import monitoring
from bot.runtime.retries import patience
from bot.service import chats, requests
from bot.service.caller import Instance
from stega_core import StegaError
from stega_core.hashing import sha256

log = logging.getLogger(__name__)

_CONTINUATION_SECONDS = 1.5
_AT_ONCE = timedelta(seconds=5)
_OUTAGE_SECONDS = 300


class Dispatcher:
    def __init__(self, instance: Instance, api: Api) -> None:
        self._instance, self._api = instance, api
        self._users: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._growing: dict[tuple[int, int], list[Update]] = {}

    async def __call__(self, update: Update, _: Any) -> None:
        monitoring.UPDATES.inc()
        user, chat, message = update.effective_user, update.effective_chat, update.effective_message
        if user is None or chat is None or chat.type == Chat.CHANNEL:
            return
        if self._continues(update):
            return
        here = None if chat.type == Chat.PRIVATE else chat.id
        if here and not (
            update.callback_query or (message and group.concerns_us(Incoming(message)))
        ):
            return
        turn = Turn(self._instance, user.id, self._id(update), here, user.full_name, api=self._api)
        updates = [update]
        if update.message and may_continue(update.message):
            self._growing[chat.id, user.id] = updates
        async with self._users.setdefault(user.id, asyncio.Lock()):
            await self._wait_for_rest(updates, (chat.id, user.id))
            with suppress(Unreachable):
                await self._take(turn, updates)

    def _id(self, update: Update) -> str:
        return sha256(f"{self._instance.bot_id} {update.update_id}".encode()).hex()[:32]

    def _continues(self, update: Update) -> bool:
        """Adds the message to a long one just before it, from which an app may have cut it."""
        message = update.message
        if message is None or message.from_user is None:
            return False
        key = message.chat_id, message.from_user.id
        if key not in self._growing:
            return False
        if update in self._growing[key]:
            return True
        last = self._growing[key][-1].message or message  # After an outage, all come at once.
        if (
            not is_typed(message)
            or Incoming(message).command
            or message.date > last.date + _AT_ONCE
        ):
            del self._growing[key]
            return False
        self._growing[key].append(update)
        if not may_continue(message):
            del self._growing[key]
        return True

    async def _wait_for_rest(self, updates: list[Update], key: tuple[int, int]) -> None:
        while self._growing.get(key) is updates:
            count = len(updates)
            await asyncio.sleep(_CONTINUATION_SECONDS)
            if len(updates) == count and self._growing.get(key) is updates:
                del self._growing[key]

    async def _take(self, turn: Turn, updates: list[Update]) -> None:
        update = updates[0]
        message = update.message or update.edited_message
        rest = [later.message for later in updates[1:] if later.message]
        incoming = Incoming(message, rest) if message else None
        notice: str | None = None
        with patience(_OUTAGE_SECONDS):
            try:
                if await self._is_seen(turn, incoming):
                    return
                notice = await self._handle(turn, update, incoming)
            except Stale:
                notice = texts.STALE
            except StorageDown as error:
                notice = texts.not_done(error.message)
            except StegaError as error:
                notice = texts.error(error)
            except Unreachable:
                pass
            except Exception:
                log.exception("An update could not be handled")
                notice = texts.FAILED
        await self._answer(turn, update.callback_query, notice)
        with patience(10), suppress(StorageDown):
            for taken in updates:
                await chats.mark_seen(turn.deployment, self._id(taken))

    async def _is_seen(self, turn: Turn, incoming: Incoming | None) -> bool:
        try:
            with patience(2):
                return await chats.is_seen(turn)
        except StorageDown as error:
            if turn.here and incoming and group.exposes(incoming):
                with suppress(TelegramError):
                    await turn.api.delete(turn.here, incoming.message.message_id)
            with suppress(TelegramError, Unreachable):
                await turn.say(texts.delayed(error.message))
        return await chats.is_seen(turn)

    async def _handle(self, turn: Turn, update: Update, incoming: Incoming | None) -> str | None:
        if query := update.callback_query:
            if turn.here or query.message is None or query.message.chat.id != turn.user_id:
                raise Stale
            turn.tapped = query.message.message_id if isinstance(query.message, Message) else None
            return await private.tap(turn, query.data or "")
        if incoming is None:
            await requests.wake(turn)
        else:
            handle = group.handle if turn.here else private.handle
            await handle(turn, incoming, update.edited_message is not None)
        return None

    async def _answer(self, turn: Turn, query: CallbackQuery | None, notice: str | None) -> None:
        if query:
            with suppress(TelegramError):  # Too late for the tap, so it goes in a message.
                text = notice and notice[:200]
                await turn.api.call(lambda: query.answer(text, show_alert=bool(text)), patience=5)
                return
        if notice:
            with suppress(TelegramError, Unreachable):
                await turn.say(notice)

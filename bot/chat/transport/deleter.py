"""Deletes messages on time. A timer does it, and the database is only for after a restart."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from telegram.error import TelegramError

from bot.chat.transport.api import FOREVER, Api
from bot.chat.ui import texts
from bot.errors import Unreachable
from bot.runtime.tasks import Tasks
from bot.service.chats import Deletions


class Deleter:
    def __init__(self, api: Api) -> None:
        self._api, self._records = api, Deletions(api.deployment, api.bot.id)
        self._timers: dict[tuple[int, int], asyncio.TimerHandle] = {}
        self._deleting, self._noting = Tasks(), Tasks()

    async def now(self, chat_id: int, message_ids: Iterable[int]) -> set[int]:
        """Or as soon as the Bot API answers. It gives those that the bot may not delete."""
        staying = set()
        for message_id in message_ids:
            try:
                if not await self._api.delete(chat_id, message_id, patience=0):
                    staying.add(message_id)
            except TelegramError:
                await self.later(chat_id, message_id, 0)
        return staying

    async def later(self, chat_id: int, message_id: int, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if earlier := self._timers.get((chat_id, message_id)):
            earlier.cancel()
        self._timers[chat_id, message_id] = loop.call_later(
            seconds, self._start, chat_id, message_id
        )
        await self._records.schedule(chat_id, message_id, seconds)

    def track(self, chat_id: int, message_id: int) -> None:
        """Notes a private chat's message for when the chat is cleared, and keeps nobody waiting."""
        self._noting.start(
            (chat_id, message_id), partial(self._records.remember, chat_id, message_id)
        )

    async def finish_tracking(self) -> None:
        await self._noting.finish()

    async def start_due(self) -> None:
        for message in await self._records.due():
            self._start(*message)

    def _start(self, chat_id: int, message_id: int) -> None:
        if timer := self._timers.pop((chat_id, message_id), None):
            timer.cancel()
        self._deleting.start((chat_id, message_id), partial(self._delete, chat_id, message_id))

    async def _delete(self, chat_id: int, message_id: int) -> None:
        if not await self._api.delete(
            chat_id, message_id, FOREVER
        ) and await self._records.may_tell(chat_id):
            with suppress(TelegramError, Unreachable):
                told = await self._api.send(
                    chat_id, texts.NOT_DELETED(), reply_to_message_id=message_id
                )
                self.track(chat_id, told.message_id)
        await self._records.done(chat_id, message_id)

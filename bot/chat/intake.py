"""Stores each update, then has it handled once: each user's in order, and users' side by side."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from telegram import Chat, Update

from bot.chat import trouble
from bot.chat.handlers import dispatch, group
from bot.chat.transport.api import Api
from bot.chat.transport.batches import Batch, parse
from bot.chat.transport.incoming import Incoming
from bot.chat.turn import Turn
from bot.runtime import monitoring
from bot.runtime.tasks import Tasks
from bot.service import updates
from bot.service.caller import Instance


class Intake:
    def __init__(self, instance: Instance, api: Api, new_turn: Callable[..., Turn]) -> None:
        self._instance, self._api, self._new_turn = instance, api, new_turn
        self._storing: dict[int, asyncio.Future[bool]] = {}
        """For each update in hand, whether it is new."""
        self._users: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._latest: WeakValueDictionary[tuple[int, int], Batch] = WeakValueDictionary()
        self._poisonous: set[int] = set()
        self.tasks = Tasks()

    async def resume(self) -> None:
        """Takes up what an earlier process stored, and didn't finish."""
        for raw, poisonous in await updates.unfinished(self._instance):
            if poisonous:
                self._poisonous.add(raw["update_id"])
            self.receive(raw)

    def receive(self, raw: dict[str, Any]) -> asyncio.Future[bool]:
        if (number := raw["update_id"]) not in self._storing:
            monitoring.UPDATES.inc()
            if not ((update := parse(raw, self._api.bot)) and self._file(update)):
                ignored: asyncio.Future[bool] = asyncio.Future()
                ignored.set_result(False)
                return ignored
            self._storing[number] = asyncio.create_task(updates.store(self._instance, raw))
        return self._storing[number]

    def _file(self, update: Update) -> bool:
        """Puts it in a batch, unless it is none of the bot's business."""
        user, chat = update.effective_user, update.effective_chat
        message = update.message or update.edited_message
        if not (user and chat) or chat.type == Chat.CHANNEL or user.id == self._instance.bot_id:
            return False
        batch = self._latest.get((chat.id, user.id))
        if batch and batch.takes(update.message):
            batch.add(update)
            return True
        if batch and update.message:
            batch.growing = False
        private = chat.type == Chat.PRIVATE
        if not (
            update.callback_query
            or group.movement(update)
            or update.my_chat_member
            or (private and message)
            or (
                message
                and group.concerns_us(
                    Incoming(message), self._instance.deployment.settings.disguise
                )
            )
        ):
            return False
        (batch := Batch()).add(update)
        if update.message:
            self._latest[chat.id, user.id] = batch
        here, name = None if private else chat.id, updates.name(self._instance, update.update_id)
        turn = self._new_turn(user.id, name, here, user.full_name)
        self.tasks.start(update.update_id, partial(self._serve, turn, batch))
        return True

    async def _serve(self, turn: Turn, batch: Batch) -> None:
        dispatch.prepare(turn, batch)
        try:
            async with (
                trouble.telling(turn.deployment, partial(dispatch.delayed, turn, batch)),
                self._users.setdefault(turn.user_id, asyncio.Lock()),
            ):
                await batch.whole()
                numbers = [update.update_id for update in batch.updates]
                are_new = [await self._storing[number] for number in numbers]
                turn.updates = tuple(updates.name(self._instance, number) for number in numbers)
                if are_new[0]:
                    await dispatch.take(turn, batch, poisonous=numbers[0] in self._poisonous)
            await updates.finish(turn)
        finally:
            for update in batch.updates:
                self._storing.pop(update.update_id, None)

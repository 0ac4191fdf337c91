"""Work that the clock sets off: deleting messages, ending stories, and taking over requests."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from sqlalchemy.orm import Session
from telegram.error import TelegramError

from bot.chat.courier import Courier
from bot.storage import fleeting, requests, stories

log = logging.getLogger(__name__)


class Janitor:
    def __init__(self, courier: Courier, holder: str) -> None:
        self._courier, self._holder = courier, holder
        self._api = courier.instance.api
        self._database = courier.instance.deployment.database
        self.adopting = True

    async def run(self) -> None:
        await asyncio.gather(
            _every(1, self._hold),
            _every(1, self._delete),
            _every(5, lambda: self._database.call(_sweep)),
        )

    async def _hold(self) -> None:
        active = list(self._courier.tasks)
        bot_id = self._api.bot.id if self.adopting else 0
        for request_id in await self._database.call(requests.hold, bot_id, self._holder, active):
            self._courier.start(request_id)

    async def _delete(self) -> None:
        due = await self._database.call(fleeting.due_deletions, self._api.bot.id)
        await asyncio.gather(*(self._delete_one(*message) for message in due))

    async def _delete_one(self, chat_id: int, message_id: int) -> None:
        with suppress(TelegramError):
            await self._api.delete(chat_id, message_id, patience=10)
            await self._database.call(fleeting.deleted, self._api.bot.id, chat_id, message_id)


def _sweep(session: Session) -> None:
    stories.expire(session)
    fleeting.sweep(session)
    requests.sweep(session)


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("Housekeeping failed")
        await asyncio.sleep(seconds)

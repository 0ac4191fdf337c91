"""Work that the clock sets off: deleting messages, ending stories, and taking over requests."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from telegram.error import TelegramError

from bot.chat.requests import RequestFollower
from bot.chat.transport.api import Api
from bot.service import chats, requests

log = logging.getLogger(__name__)


async def run(follower: RequestFollower, api: Api, stopping: asyncio.Event) -> None:
    instance = follower.instance

    async def delete(chat_id: int, message_id: int) -> None:
        with suppress(TelegramError):
            await api.delete(chat_id, message_id, patience=10)
            await api.deletions.done(chat_id, message_id)

    async def delete_due() -> None:
        await asyncio.gather(*(delete(*message) for message in await api.deletions.due()))

    await asyncio.gather(
        _every(1, lambda: requests.hold(instance, list(follower.tasks), not stopping.is_set())),
        _every(1, delete_due),
        _every(5, lambda: chats.sweep(instance.deployment)),
    )


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("Housekeeping failed")
        await asyncio.sleep(seconds)

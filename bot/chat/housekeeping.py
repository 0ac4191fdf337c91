"""Work that the clock sets off: deleting messages, ending stories, and taking over requests."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bot.chat.transport.deleter import Deleter
from bot.runtime.tasks import Tasks
from bot.service import chats, requests
from bot.service.caller import Instance

log = logging.getLogger(__name__)


async def run(instance: Instance, active: Tasks, deleter: Deleter, stopping: asyncio.Event) -> None:
    await asyncio.gather(
        _every(1, lambda: requests.hold(instance, list(map(str, active)), not stopping.is_set())),
        _every(1, deleter.start_due),
        _every(5, lambda: chats.sweep(instance.deployment)),
    )


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("Housekeeping failed")
        await asyncio.sleep(seconds)

"""Work that the clock sets off: deletions, expiry, menus, notices, slots and lapsed requests."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from bot.chat.delivery import inbox
from bot.chat.menus import CircleMenus
from bot.chat.requests import RequestFollower
from bot.chat.transport.deleter import Deleter
from bot.service import chats, requests, slots, unread, waiting
from bot.service.caller import Instance

log = logging.getLogger(__name__)


async def run(
    instance: Instance,
    follower: RequestFollower,
    deleter: Deleter,
    menus: CircleMenus,
    stopping: asyncio.Event,
) -> None:
    notices = unread.Notices(instance)

    async def give_notices() -> None:
        async for user_id in notices.due():
            async with follower.new_turn(user_id, "").addressing(user_id) as reader:
                await inbox.give_notice(reader)

    async def fill_slots() -> None:
        if instance.deployment.settings.disguise and not stopping.is_set():
            await slots.fill(instance)

    await asyncio.gather(
        _every(
            1,
            lambda: requests.hold(instance, list(map(str, follower.tasks)), not stopping.is_set()),
        ),
        _every(1, deleter.start_due),
        _every(1, give_notices),
        _every(2, menus.refresh),
        _every(2, lambda: chats.clean(instance)),
        _every(5, fill_slots),
        _every(5, lambda: chats.sweep(instance.deployment)),
        _every(5, lambda: waiting.reroute(instance)),
        _every(60, lambda: waiting.expire(instance)),
    )


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("Housekeeping failed")
        await asyncio.sleep(seconds)

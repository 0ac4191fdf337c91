"""Tells a user who is kept waiting by the database, without asking the database."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from telegram.error import TelegramError

from bot.errors import Unreachable
from bot.service.deployment import Deployment


@asynccontextmanager
async def telling(
    deployment: Deployment, tell: Callable[[str], Awaitable[object]]
) -> AsyncIterator[None]:
    """Calls `tell` with the cause, once, if trouble lasts for two seconds while the block runs."""

    async def watch() -> None:
        seen = 0
        while seen < 2:
            await asyncio.sleep(1)
            seen = seen + 1 if (trouble := deployment.database.trouble) else 0
        with suppress(TelegramError, Unreachable):
            await tell(str(trouble))

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()

"""Background tasks, at most one for each name."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Hashable

log = logging.getLogger(__name__)


class Tasks(dict[Hashable, asyncio.Task[None]]):
    def start(self, name: Hashable, work: Callable[[], Awaitable[object]]) -> None:
        """It has a context of its own, so it waits out any outage, whoever starts it."""

        async def run() -> None:
            try:
                await work()
            except Exception:
                log.exception("A task failed")
            finally:
                del self[name]

        if name not in self:
            self[name] = asyncio.create_task(run(), context=contextvars.Context())

    async def finish(self) -> None:
        while self:
            await asyncio.wait(list(self.values()))

"""Follows all of a bot's requests through the queue with one query."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress

from bot.runtime import monitoring
from bot.storage import jobs
from bot.storage.database import Database
from bot.values import Standing

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.4


class QueueWatcher:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._wanted = asyncio.Event()
        self._changed = asyncio.Event()
        self._waiters: list[asyncio.Future[dict[str, Standing]]] = []

    def refresh(self) -> None:
        """Something has changed, so the next look shouldn't wait."""
        self._changed.set()

    async def follow(self, request_id: str) -> AsyncIterator[Standing]:
        """Where it stands, until it is finished or gone."""
        while True:
            self._waiters.append(news := asyncio.get_running_loop().create_future())
            self._wanted.set()
            if request_id not in (standings := await news):
                return
            yield standings[request_id]

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            self._changed.clear()
            try:
                await self._look()
            except Exception:
                log.exception("The queue can't be read")
                await asyncio.sleep(10)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _POLL_SECONDS)

    async def _look(self) -> None:
        waiters = list(self._waiters)  # A later one's request may be newer than the answer.
        standings = await self._database.call(jobs.standings)
        monitoring.WAITING.set(sum(standing.progress is None for standing in standings.values()))
        del self._waiters[: len(waiters)]
        if not self._waiters:
            self._wanted.clear()
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(standings)

"""Follows all of a bot's requests through the queue with one query."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress

from bot.errors import StorageDown
from bot.runtime import monitoring
from bot.runtime.retries import patience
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
        self._waiters: list[asyncio.Future[dict[str, Standing] | StorageDown]] = []

    def refresh(self) -> None:
        """Something has changed, so the next look shouldn't wait."""
        self._changed.set()

    async def follow(self, request_id: str) -> AsyncIterator[Standing | str]:
        """Where it stands, or what holds it up, until it is finished or gone."""
        while True:
            self._waiters.append(news := asyncio.get_running_loop().create_future())
            self._wanted.set()
            standings = await news
            if isinstance(standings, StorageDown):
                yield standings.message
            elif request_id in standings:
                yield self._database.trouble or standings[request_id]
            else:
                return

    async def run(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            self._changed.clear()
            waiters, self._waiters = self._waiters, []
            news = await self._look()
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(news)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _POLL_SECONDS)

    async def _look(self) -> dict[str, Standing] | StorageDown:
        try:
            with patience(2):
                standings = await self._database.call(jobs.standings)
        except StorageDown as error:
            return error
        except Exception:
            log.exception("The queue can't be read")
            return StorageDown()
        monitoring.WAITING.set(sum(standing.progress is None for standing in standings.values()))
        return standings

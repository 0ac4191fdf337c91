"""Takes jobs from the queue and runs them, in a bot or in a worker."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass

from bot.errors import StorageDown
from bot.runtime.retries import patience
from bot.storage import jobs
from bot.storage.database import Database

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


@dataclass
class Attempt:
    """One start of a job. Called, it takes progress from the engine, and may cancel its work."""

    request_id: str
    number: int
    share: float = 0
    cancelled: bool = False

    def __call__(self, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.share = share


class Runner:
    def __init__(
        self,
        database: Database,
        perform: Callable[[Attempt], Awaitable[None]],
        places: int,
        key_ids: list[str],
    ) -> None:
        self._key_ids = key_ids
        self._database, self._perform, self._places = database, perform, places
        self._name = secrets.token_hex(8)
        self._running: dict[str, tuple[Attempt, asyncio.Task[None]]] = {}
        self.changed = asyncio.Event()

    async def run(self, bot_id: int | None = None, done: Callable[[], object] = int) -> None:
        """Takes one bot's jobs, or else any, until it is cancelled."""
        while True:
            self.changed.clear()
            try:
                await self._hold(bot_id, done)
            except Exception:
                log.exception("The queue can't be read")
            with suppress(TimeoutError):
                await asyncio.wait_for(self.changed.wait(), _POLL_SECONDS)

    async def _hold(self, bot_id: int | None, done: Callable[[], object]) -> None:
        progress = {name: attempt.share for name, (attempt, _) in self._running.items()}
        held = await self._database.call(
            jobs.hold, self._name, progress, self._places, bot_id, self._key_ids
        )
        for name in self._running.keys() - held.keys():
            self._running.pop(name)[0].cancelled = True
        for name in held.keys() - self._running.keys():
            if held[name] > 1:
                log.info("Took back a job from a process that stopped")
            attempt = Attempt(name, held[name])
            self._running[name] = attempt, asyncio.create_task(self._attempt(attempt, done))

    async def _attempt(self, attempt: Attempt, done: Callable[[], object]) -> None:
        while not attempt.cancelled:
            try:
                await self._perform(attempt)
                break
            except Exception:
                log.exception("%.8s could not be run", attempt.request_id)
                await asyncio.sleep(10)
        self.changed.set()
        done()

    async def finish(self, seconds: float) -> None:
        """Takes no more, and waits for those in hand. The rest are left to another process."""
        self._places = 0
        if self._running:
            await asyncio.wait([task for _, task in self._running.values()], timeout=seconds)
        with patience(2), suppress(StorageDown):
            await self._database.call(jobs.let_go, self._name)

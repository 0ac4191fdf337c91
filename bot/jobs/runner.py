"""Takes jobs from the queue and runs them, in a bot or in a worker."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass

from bot.storage import jobs
from bot.storage.database import Database
from bot.storage.requests import HOLD_SECONDS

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
        self._database, self._perform = database, perform
        self._taker = jobs.Taker(secrets.token_hex(8), places, key_ids, self._may_take_over)
        self._running: dict[str, tuple[Attempt, asyncio.Task[None]]] = {}
        self._held_at, self._back_at = time.monotonic(), -math.inf
        self._lacks_key = False
        self.changed = asyncio.Event()
        self.checks = {"database": self._is_working, "keys": lambda: not self._lacks_key}
        """For readiness, which means that jobs get done."""

    def _is_working(self) -> bool:
        return self._database.is_working() and not self._is_cut_off()

    def _is_cut_off(self) -> bool:
        return time.monotonic() > self._held_at + HOLD_SECONDS / 2

    def _may_take_over(self) -> bool:
        """An outage lapses every hold, so afterwards the others get time to renew theirs."""
        return not self._is_cut_off() and time.monotonic() > self._back_at + HOLD_SECONDS

    async def run(self, bot_id: int | None = None, done: Callable[[], object] = int) -> None:
        """Takes one bot's jobs, or else any, until it is cancelled."""
        self._taker.bot_id, self._held_at = bot_id, time.monotonic()
        while True:
            self.changed.clear()
            try:
                await self._hold(done)
            except Exception:
                log.exception("The queue can't be read")
                await asyncio.sleep(HOLD_SECONDS / 2)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.changed.wait(), _POLL_SECONDS)

    async def _hold(self, done: Callable[[], object]) -> None:
        progress = {name: attempt.share for name, (attempt, _) in self._running.items()}
        held, lacks_key = await self._database.call(jobs.hold, self._taker, progress)
        if self._is_cut_off():
            self._back_at = time.monotonic()
        if lacks_key and not self._lacks_key:
            log.warning(
                "Jobs wait under a master key that this process lacks. Restart it with that key."
            )
        self._held_at, self._lacks_key = time.monotonic(), lacks_key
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
        self._taker.places = 0
        if self._running:
            await asyncio.wait([task for _, task in self._running.values()], timeout=seconds)
        await self._database.call(jobs.let_go, self._taker.name)

"""Where a bot's requests are run: what it asks of a runner, and the one that works in-process."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Protocol
from weakref import WeakValueDictionary

from bot.jobs.performer import Performer
from bot.storage.models import Request

log = logging.getLogger(__name__)


class Runner(Protocol):
    async def submit(self, request: Request) -> None:
        """Sees to it that the request gets an outcome. Submitting it again does no harm."""

    async def close(self) -> None: ...


def lane(request: Request) -> str:
    """Requests in one lane run one at a time, so no user takes more than their share."""
    return f"{request.user_id} {request.kind}"


class LocalRunner:
    def __init__(self, performer: Performer, concurrency: int, done: Callable[[], object]) -> None:
        self._performer = performer
        self._done = done
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._lanes: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # Each kind has its own places, so a reveal never queues behind hides.
        self._places: defaultdict[str, asyncio.Semaphore]
        self._places = defaultdict(lambda: asyncio.Semaphore(concurrency))

    async def submit(self, request: Request) -> None:
        if request.id not in self._tasks:
            self._tasks[request.id] = asyncio.create_task(self._run(request))

    async def _run(self, request: Request) -> None:
        try:
            async with self._lanes.setdefault(lane(request), asyncio.Lock()):  # noqa: SIM117
                async with self._places[request.kind]:
                    await self._performer.perform(request.id)
        except Exception:
            log.exception("%s %.8s could not be run", request.kind, request.id)
        finally:
            del self._tasks[request.id]
            self._done()

    async def close(self) -> None:
        for task in list(self._tasks.values()):
            task.cancel()
        await asyncio.to_thread(self._performer.close)

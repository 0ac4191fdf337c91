"""`stega worker`: does the model work of any bot on the same database."""

import asyncio
import logging
from collections.abc import Callable

from bot.jobs.runner import Runner
from bot.runtime.monitoring import Monitor
from bot.runtime.signals import stop_signal

log = logging.getLogger(__name__)


async def serve(runner: Runner, drain: float, monitor: Monitor, alive: Callable[[], bool]) -> None:
    stopping = stop_signal()
    chores = asyncio.gather(monitor.pulse(), runner.run())
    monitor.ready_when(database=alive)
    log.info("The worker is ready")
    await stopping.wait()
    monitor.draining()
    log.info("Finishing the jobs in hand")
    await runner.finish(drain)
    chores.cancel()

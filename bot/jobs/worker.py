"""`stega worker`: does the model work of any bot on the same database."""

import asyncio
import logging

from bot.jobs.runner import Runner
from bot.runtime.monitoring import Monitor
from bot.runtime.signals import Stop

log = logging.getLogger(__name__)


async def serve(runner: Runner, drain: float, monitor: Monitor) -> None:
    stopping = Stop(drain)
    chores = [asyncio.create_task(chore) for chore in (monitor.pulse(), runner.run())]
    monitor.ready_when(**runner.checks)
    log.info("The worker is ready")
    await stopping.wait()
    monitor.draining()
    log.info("Finishing the jobs in hand")
    await runner.finish(stopping.seconds_to_work)
    for chore in chores:
        chore.cancel()

"""`stega worker`: does the model work of any bot on the same database."""

import asyncio
import logging
from contextlib import suppress

from bot.jobs import queue
from bot.jobs.performer import Performer
from bot.monitoring import Monitor
from bot.settings import Settings
from bot.signals import stop_signal
from bot.storage import schema
from bot.storage.database import Database

log = logging.getLogger(__name__)


async def serve(
    settings: Settings, database: Database, performer: Performer, monitor: Monitor
) -> None:
    stopping = stop_signal()
    pulse = asyncio.create_task(monitor.pulse())
    working = asyncio.create_task(
        queue.work(database, performer.perform, settings.concurrency, settings.drain_seconds)
    )
    working.add_done_callback(lambda _: stopping.set())
    monitor.ready_when(database=lambda: schema.is_alive(database))
    log.info("The worker is ready")
    await stopping.wait()
    monitor.draining()
    log.info("Finishing the jobs in hand")
    working.cancel()
    try:
        with suppress(asyncio.CancelledError):
            await working
    finally:
        pulse.cancel()
        performer.close()

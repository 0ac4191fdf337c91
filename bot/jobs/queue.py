"""The job queue for workers, on Procrastinate. A job holds a request's id, and nothing else.

The requests table is the record, and a bot submits again whatever it still owes. So the queue has
a schema of its own, which can be made anew when Procrastinate's tables change.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import procrastinate
import psycopg
from procrastinate.exceptions import ConnectorException
from procrastinate.schema import SchemaManager
from sqlalchemy.orm import Session

from bot import monitoring
from bot.jobs.runner import lane
from bot.storage import facts, schema
from bot.storage.database import Database
from bot.storage.models import Request
from stega_core.hashing import sha256

log = logging.getLogger(__name__)

_SCHEMA = "stega_queue"
_TASK = "perform"
_HEARTBEAT_SECONDS, _STALLED_SECONDS = 2, 12


def install(database: Database) -> None:
    tables = SchemaManager.get_schema()
    version = sha256(tables.encode()).hex()[:16]
    with schema.exclusively(database) as connection, Session(connection) as session:
        exists = connection.dialect.has_schema(connection, _SCHEMA)
        if exists and facts.get(session, "queue") == version:
            return
        facts.put(session, "queue", version)
        session.flush()
        connection.exec_driver_sql(f"DROP SCHEMA IF EXISTS {_SCHEMA} CASCADE")
        connection.exec_driver_sql(f"CREATE SCHEMA {_SCHEMA}")
        connection.exec_driver_sql(f"SET LOCAL search_path = {_SCHEMA}")
        connection.exec_driver_sql(tables.replace("%", "%%"))


def _app(database: Database) -> procrastinate.App:
    url = database.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
    connector = procrastinate.PsycopgConnector(
        conninfo=url,
        kwargs={"options": f"-c search_path={_SCHEMA}", "connect_timeout": 5},
        min_size=1,
        max_size=4,
        timeout=5,
    )
    return procrastinate.App(connector=connector)


class QueueRunner:
    """A bot's side of the queue."""

    def __init__(self, database: Database) -> None:
        self._app = _app(database)
        self._opening = asyncio.Lock()

    async def submit(self, request: Request) -> None:
        priority = int(request.kind == "reveal")
        job = self._app.configure_task(_TASK, lock=lane(request), priority=priority)
        while True:
            try:
                async with self._opening:
                    await self._app.open_async()
                queued = await self._app.job_manager.list_jobs_async(lock=lane(request))
                if not any(j.task_kwargs["request_id"] == request.id for j in queued):
                    await job.defer_async(request_id=request.id)
                return
            except (ConnectorException, psycopg.Error):
                monitoring.RETRIES.labels("database").inc()
                await self.close()  # A pool that has backed off may wait minutes to reconnect.
                await asyncio.sleep(1)

    async def close(self) -> None:
        async with self._opening:
            await self._app.close_async()


async def work(
    database: Database, perform: Callable[[str], Awaitable[None]], concurrency: int, drain: float
) -> None:
    """Takes jobs until it is cancelled, and then gives those in hand `drain` seconds."""

    async def task(request_id: str) -> None:
        await perform(request_id)

    while True:
        app = _app(database)
        app.task(name=_TASK, retry=procrastinate.RetryStrategy(max_attempts=20, wait=2))(task)
        with suppress(ConnectorException, psycopg.Error):
            async with app.open_async():
                await _serve(app, concurrency, drain)
        log.warning("The job queue is not answering. Trying again.")
        monitoring.RETRIES.labels("database").inc()
        await asyncio.sleep(1)


async def _serve(app: procrastinate.App, concurrency: int, drain: float) -> None:
    rescuer = asyncio.create_task(_rescue(app))
    try:
        await app.run_worker_async(
            concurrency=concurrency,
            delete_jobs="always",
            fetch_job_polling_interval=0.5,
            install_signal_handlers=False,
            shutdown_graceful_timeout=drain,
            stalled_worker_timeout=_STALLED_SECONDS,
            update_heartbeat_interval=_HEARTBEAT_SECONDS,
        )
    finally:
        rescuer.cancel()


async def _rescue(app: procrastinate.App) -> None:
    """Puts back the jobs of workers that have died."""
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        with suppress(ConnectorException):
            manager = app.job_manager
            for job in await manager.get_stalled_jobs(seconds_since_heartbeat=_STALLED_SECONDS):
                await manager.retry_job(job)
                log.info("Took back a job from a worker that stopped")

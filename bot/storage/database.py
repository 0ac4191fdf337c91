"""Connects to SQLite or PostgreSQL, and runs each query in a transaction of its own."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url
from sqlalchemy.orm import Session
from tenacity import AsyncRetrying

from bot.errors import DiskFull, SettingsError, StorageDown, StorageError
from bot.runtime import monitoring
from bot.runtime.retries import database_patience, policy

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)

_CONNECTIONS = 5


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _connect(url)
        self.is_postgres = self.engine.dialect.name == "postgresql"
        # SQLite has one writer, and a queue here is quicker than its sleeping on a lock.
        self._threads = ThreadPoolExecutor(_CONNECTIONS if self.is_postgres else 1, "database")
        self._troubles: dict[object, str] = {}

    @property
    def trouble(self) -> str | None:
        """Why some query is waiting to be tried again, if one is."""
        return next(iter(self._troubles.values()), None)

    def run(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def transact() -> T:
            with Session(self.engine, expire_on_commit=False) as session, session.begin():
                return query(session, *args, **kwargs)

        with explained():
            try:
                return transact()
            except exc.IntegrityError:  # Another process made the same row first. Now it is seen.
                return transact()

    async def call(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`run`, off the event loop, and tried again during an outage."""
        run = partial(self.run, query, *args, **kwargs)

        async def attempt() -> T:
            return await asyncio.get_running_loop().run_in_executor(self._threads, run)

        def report(error: StorageDown) -> None:
            if not self._troubles:
                log.warning("%s Trying again.", error)
            self._troubles[run] = error.message
            monitoring.RETRIES.labels("database").inc()

        try:
            return await AsyncRetrying(**policy(is_outage, database_patience.get(), report))(
                attempt
            )
        finally:
            self._troubles.pop(run, None)

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()


def is_outage(error: BaseException) -> bool:
    return isinstance(error, StorageDown)


@contextmanager
def explained() -> Iterator[None]:
    """Turns the drivers' errors into ones that name the cause and hold no parameters."""
    try:
        yield
    except exc.TimeoutError:
        raise StorageDown from None
    except exc.DBAPIError as error:
        raise _explain(error) from None


def _explain(error: exc.DBAPIError) -> StorageError:
    cause = error.orig
    code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    state = getattr(cause, "sqlstate", None) or ""
    if code == sqlite3.SQLITE_FULL or state == "53100":
        return DiskFull()
    if code == sqlite3.SQLITE_IOERR:
        return DiskFull("The database can't be written. Its disk is full or failing.")
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return StorageDown("The database is locked by another program.")
    if code:
        return StorageError(f"The database can't be used: {cause}. Check STEGA_DATABASE_URL.")
    if error.connection_invalidated or isinstance(error, exc.OperationalError | exc.InterfaceError):
        # A failure to connect names the host and the user, but never the password.
        reason = state or str(cause).partition("\n")[0]
        return StorageDown(f"The database is not answering ({reason}).")
    return StorageError(f"The database refused a query ({type(cause).__name__}).")


def _connect(url: str) -> Engine:
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise SettingsError("STEGA_DATABASE_URL is not a URL like sqlite:///stega.db.") from None
    if address.drivername.partition("+")[0] in ("postgres", "postgresql"):
        try:
            return create_engine(
                address.set(drivername="postgresql+psycopg"),
                hide_parameters=True,
                pool_pre_ping=True,
                pool_size=_CONNECTIONS,
                connect_args={"connect_timeout": 5},
            )
        except ImportError:
            raise SettingsError(
                "PostgreSQL needs the extra: install stega-bot[postgres]."
            ) from None
    if address.drivername != "sqlite" or address.database in (None, "", ":memory:"):
        raise SettingsError("STEGA_DATABASE_URL must name a SQLite file or a PostgreSQL database.")
    engine = create_engine(address, hide_parameters=True, connect_args={"timeout": 10})
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys = ON")
    # Erased salts are overwritten. A write-ahead log would keep copies, so there is none.
    connection.execute("PRAGMA secure_delete = ON")


def _begin_sqlite(connection: Connection) -> None:
    """Takes the write lock first, which does here what FOR UPDATE does on PostgreSQL."""
    connection.exec_driver_sql("BEGIN IMMEDIATE")

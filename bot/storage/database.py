"""Connects to SQLite or PostgreSQL, and runs each query in a transaction of its own."""

import asyncio
import logging
import math
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Engine, create_engine, exc, make_url, text
from sqlalchemy.orm import Session
from tenacity import AsyncRetrying

from bot.errors import DiskFull, SettingsError, StorageDown, StorageError
from bot.runtime import monitoring
from bot.runtime.retries import database_patience, policy
from bot.settings.keyring import Keyring
from bot.storage import sqlite

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)

_CONNECTIONS = 5
_SLOW_SECONDS = 4
_LET_GO = "SET LOCAL idle_in_transaction_session_timeout = '20s'"
"""A process that freezes or vanishes must not keep its locks."""
_CONNECTING = {
    "connect_timeout": 5,
    "prepare_threshold": None,  # A pooler may give each transaction another session.
    # A connection that died without a word is given up within half a minute.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}


class Database:
    def __init__(self, url: str, keyring: Keyring | None = None) -> None:
        self.keyring = keyring
        """For the queries that sign."""
        self.engine = _connect(url)
        self.is_postgres = self.engine.dialect.name == "postgresql"
        # SQLite has one writer, and a queue here is quicker than its sleeping on a lock.
        self._threads = ThreadPoolExecutor(_CONNECTIONS if self.is_postgres else 1, "database")
        self._troubles: dict[object, str] = {}
        self._begun: dict[object, float] = {}

    @property
    def trouble(self) -> str | None:
        """Why some query is kept waiting, if one is. It never asks the database."""
        slow = time.monotonic() - min([*self._begun.values(), math.inf]) > _SLOW_SECONDS
        silent = StorageDown.message if self.is_postgres else "The database is locked or very slow."
        return next(iter(list(self._troubles.values())), silent if slow else None)

    def is_working(self) -> bool:
        return self.trouble is None

    def run(
        self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def transact() -> T:
            session = Session(self.engine, expire_on_commit=False, info={"keyring": self.keyring})
            with ExitStack() as afterwards, session, session.begin():
                if self.is_postgres:
                    session.execute(text(_LET_GO))
                result = query(session, *args, **kwargs)
                if not self.is_postgres:
                    session.flush()
                    afterwards.enter_context(sqlite.wiping_journal(self.engine))
                return result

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

        self._begun[run] = time.monotonic()
        try:
            return await AsyncRetrying(**policy(is_outage, database_patience.get(), report))(
                attempt
            )
        finally:
            self._troubles.pop(run, None)
            del self._begun[run]

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()


def keyring_of(session: Session) -> Keyring:
    keyring: Keyring = session.info["keyring"]
    return keyring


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
    if code == sqlite3.SQLITE_CORRUPT or (isinstance(cause, sqlite3.OperationalError) and not code):
        return StorageError("The database is damaged. Restore a backup.")  # The cause quotes it.
    if code:
        return StorageError(f"The database can't be used: {cause}. Check STEGA_DATABASE_URL.")
    if state == "25006":
        return StorageDown("The database is read-only.")
    if (
        error.connection_invalidated
        or state == "25P03"
        or isinstance(error, exc.OperationalError | exc.InterfaceError)
    ):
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
                connect_args=_CONNECTING,
            )
        except ImportError:
            raise SettingsError(
                "PostgreSQL needs the extra: install stega-bot[postgres]."
            ) from None
    if address.drivername != "sqlite" or address.database in (None, "", ":memory:"):
        raise SettingsError("STEGA_DATABASE_URL must name a SQLite file or a PostgreSQL database.")
    return sqlite.connect(address)

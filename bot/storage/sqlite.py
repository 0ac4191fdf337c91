"""What is particular to SQLite: its locks, its journal and its files."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import StaticPool


def connect(address: URL) -> Engine:
    engine = create_engine(address, hide_parameters=True, connect_args={"timeout": 10})
    event.listen(engine, "connect", _prepare)
    event.listen(engine, "begin", _begin)
    return engine


def _prepare(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys = ON")
    # Erased salts are overwritten. A write-ahead log would keep copies, so there is none.
    connection.execute("PRAGMA secure_delete = ON")


def _begin(connection: Connection) -> None:
    """Takes the write lock first, which does here what FOR UPDATE does on PostgreSQL."""
    connection.exec_driver_sql("BEGIN IMMEDIATE")


@contextmanager
def wiping_journal(engine: Engine) -> Iterator[None]:
    """Around a commit. The journal has the pages as they were, and SQLite only unlinks it."""
    try:
        journal = open(f"{Path(str(engine.url.database)).resolve()}-journal", "r+b", buffering=0)  # noqa: SIM115
    except OSError:  # Nothing was written.
        yield
        return
    try:
        yield
    finally:
        with journal, suppress(OSError):
            status = os.fstat(journal.fileno())
            if not status.st_nlink:  # While it has a name, a recovery may need it.
                journal.write(bytes(status.st_size))
                os.fsync(journal.fileno())


def driver_of(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


@contextmanager
def opened(path: Path | None) -> Iterator[Connection]:
    """A file that no other process uses. With no path it has no name, so a kill leaves nothing."""
    with closing(sqlite3.connect(path or "")) as file:
        file.execute("PRAGMA journal_mode = OFF")
        engine = create_engine(
            "sqlite://", creator=lambda: file, poolclass=StaticPool, hide_parameters=True
        )
        with engine.begin() as connection:
            yield connection


@contextmanager
def snapshot(connection: Connection) -> Iterator[Connection]:
    """Copies the pages as they are, which takes only a moment."""
    with opened(None) as copy:
        try:
            driver_of(connection).backup(driver_of(copy))
        except sqlite3.Error as error:
            raise DBAPIError(None, None, error) from None
        yield copy

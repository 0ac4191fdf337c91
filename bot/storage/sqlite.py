"""What is particular to SQLite: its locks, its journal and its files."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError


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


def snapshot(connection: Connection, path: Path) -> None:
    """Copies the pages as they are, which takes only a moment."""
    source = cast(sqlite3.Connection, connection.connection.driver_connection)
    try:
        with closing(sqlite3.connect(path)) as target:
            target.execute("PRAGMA synchronous = OFF")
            source.backup(target)
    except sqlite3.Error as error:
        raise DBAPIError(None, None, error) from None


def is_sound(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as file:
        return bool(file.execute("PRAGMA integrity_check").fetchall() == [("ok",)])
    return False

"""A backup is a SQLite database, whichever kind it came from and whichever it goes back into.

After its last page, where SQLite doesn't look, comes a seal over the whole file.
"""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, MetaData, Table, inspect, null, select, text

from bot.errors import DamagedBackup, StorageError
from bot.settings.keyring import Keyring
from bot.storage import backup_seal, released_backups, schema, sqlite
from bot.storage.database import Database, explained
from bot.storage.models import Base
from stega_core.files import replacing

LEFT_OUT = (
    *("updates", "requests", "jobs", "notes", "chat_messages"),
    *("claims", "usages", "invitations", "marks"),
)
"""Work in hand, which would be done twice, and what is kept only for a while."""

_BATCH = 5000
_VERSION = "alembic_version"
_SHOW_USE = ("stories", "waiting", "people", "groups")


class Restored(NamedTuple):
    is_sealed: bool
    """An earlier release's backup is not, so some damage to it can't be seen."""
    is_signed: bool
    """The first release's is not, and stays at its revision."""


def backup(database: Database, path: Path, keyring: Keyring) -> None:
    """One consistent snapshot. The file appears only once it is whole."""
    if path.exists():
        raise StorageError(f"{path} exists already. Name a new file.")
    with replacing(path) as draft:
        with explained(), ExitStack() as stack:
            reading = stack.enter_context(database.engine.connect())
            if database.is_postgres:
                reading.execution_options(isolation_level="REPEATABLE READ")
            else:  # Copying row by row would keep the bot out for long.
                reading = stack.enter_context(sqlite.snapshot(reading))
            revision = str(schema.revision_of(reading))
            writing = stack.enter_context(sqlite.opened(draft))
            # Without its seal, the file then can't pass for an earlier release's.
            writing.execute(text("CREATE TABLE this_backup_is_sealed (unused)"))
            _copy(reading, writing, revision)
        backup_seal.add(draft, keyring)


def restore(path: Path, database: Database, keyring: Keyring) -> Restored:
    """It checks and reads a private copy, which nobody can change in between."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "backup.db"))
        try:
            if not (is_sealed := backup_seal.check(copy, keyring)):
                released_backups.check(copy, keyring)
        except DamagedBackup as error:
            raise DamagedBackup(f"{path} {error} Nothing was restored.") from None
        with explained(), sqlite.opened(copy) as reading:
            revision = str(schema.revision_of(reading))
            with schema.exclusively(database) as writing:
                _clear(writing)
                _copy(reading, writing, revision)
                if is_signed := revision not in schema.UNSIGNED:
                    schema.migrate(writing)
    return Restored(is_sealed, is_signed)


def _clear(connection: Connection) -> None:
    """Takes back what `stega init` or a first start set up, at whatever revision."""
    if schema.revision_of(connection) is None:
        return
    names = {*Base.metadata.tables, _VERSION}.intersection(inspect(connection).get_table_names())
    (found := MetaData()).reflect(connection, only=list(names))
    for name in names.intersection(_SHOW_USE):
        if connection.execute(found.tables[name].select().limit(1)).first():
            raise StorageError("The database is in use. Restore into an empty one.")
    found.drop_all(connection)


def _copy(reading: Connection, writing: Connection, revision: str) -> None:
    """By reflection, since the models describe only the newest revision."""
    schema.migrate(writing, revision)
    (made := MetaData()).reflect(writing)
    for table in made.sorted_tables:
        if table.name in Base.metadata.tables and table.name not in LEFT_OUT:
            _copy_table(reading, writing, table)


def _copy_table(reading: Connection, writing: Connection, table: Table) -> None:
    cut_off = {key.parent.name for key in table.foreign_keys if key.column.table.name in LEFT_OUT}
    columns = [null().label(c.name) if c.name in cut_off else c for c in table.columns]
    rows = reading.execute(select(*columns).execution_options(yield_per=_BATCH))
    for batch in rows.mappings().partitions(_BATCH):
        writing.execute(table.insert(), [dict(row) for row in batch])

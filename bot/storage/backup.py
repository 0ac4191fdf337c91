"""A backup is a SQLite database, whichever kind it came from and whichever it goes back into."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import Connection, MetaData

from bot.errors import StorageError
from bot.storage import schema, sqlite
from bot.storage.database import Database, explained
from bot.storage.models import TRANSIENT

_BATCH = 5000


def backup(database: Database, path: Path) -> None:
    """One consistent snapshot. The file appears only once it is whole."""
    if path.exists():
        raise StorageError(f"{path} exists already. Name a new file.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft, snapshot = Path(folder, "backup.db"), Path(folder, "snapshot.db")
        draft.touch(mode=0o600)
        with ExitStack() as stack:
            if not database.is_postgres:  # Copying row by row would keep the bot out for long.
                with explained(), database.engine.connect() as connection:
                    sqlite.snapshot(connection, snapshot)
                database = stack.enter_context(closing(Database(f"sqlite:///{snapshot}")))
            _copy(database, stack.enter_context(closing(Database(f"sqlite:///{draft}"))))
        draft.replace(path)


def restore(path: Path, database: Database) -> None:
    if not sqlite.is_sound(path):
        raise StorageError(f"{path} is damaged, or is not a backup. Nothing was restored.")
    with closing(Database(f"sqlite:///{path}")) as source:
        _copy(source, database)
    schema.upgrade(database)


def _copy(source: Database, target: Database) -> None:
    with explained(), source.engine.connect() as reading, schema.exclusively(target) as writing:
        if source.is_postgres:
            reading.execution_options(isolation_level="REPEATABLE READ")
        revision = schema.revision_of(reading)
        if revision is None:
            raise StorageError("There is nothing to copy: that is not a stega-bot database.")
        if schema.revision_of(writing) not in (None, revision) or schema.has_rows(writing):
            raise StorageError("The database is in use. Restore into an empty one.")
        schema.migrate(writing, revision)
        _copy_tables(reading, writing)


def _copy_tables(reading: Connection, writing: Connection) -> None:
    """By reflection, since the models describe only the newest revision."""
    ours, theirs = MetaData(), MetaData()
    ours.reflect(reading)
    theirs.reflect(writing)
    for table in theirs.sorted_tables:
        if table.name in ours.tables and table.name not in (*TRANSIENT, "alembic_version"):
            writing.execute(table.delete())
            rows = reading.execute(
                ours.tables[table.name].select().execution_options(yield_per=_BATCH)
            )
            for batch in rows.mappings().partitions(_BATCH):
                writing.execute(table.insert(), [dict(row) for row in batch])

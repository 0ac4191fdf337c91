"""Creates and upgrades the schema with Alembic, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, inspect, select, text

from bot.errors import NewerDatabase, OlderDatabase
from bot.storage.database import Database, explained

_LOCK = int.from_bytes(b"stega")


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("stega_migrations")).replace("%", "%%"))
    return config


def revisions() -> list[str]:
    """Those that this release knows, the newest first."""
    scripts = ScriptDirectory.from_config(alembic_config())
    return [script.revision for script in scripts.walk_revisions()]


def revision_of(connection: Connection) -> str | None:
    """None for an empty database."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in revisions():
        raise NewerDatabase
    return revision


@contextmanager
def exclusively(database: Database) -> Iterator[Connection]:
    """A transaction that other processes' schema changes wait for."""
    with explained(), database.engine.begin() as connection:
        if database.is_postgres:
            connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
        yield connection


def usable_revision(connection: Connection) -> str | None:
    """Refuses a database from any other release."""
    revision = revision_of(connection)
    if revision not in (None, revisions()[0]):
        raise OlderDatabase
    return revision


def prepare(database: Database) -> None:
    """Sets up an empty database."""
    with exclusively(database) as connection:
        if usable_revision(connection) is None:
            migrate(connection)


def upgrade(database: Database) -> None:
    with exclusively(database) as connection:
        revision_of(connection)
        migrate(connection)


def migrate(connection: Connection, revision: str = "head") -> None:
    command.upgrade(alembic_config(connection), revision)


def has_rows(connection: Connection) -> bool:
    return inspect(connection).has_table("stories") and bool(
        connection.scalar(text("SELECT count(*) FROM stories"))
    )

"""Creates and upgrades the schema with Alembic, one process at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from bot.errors import NewerDatabase, OlderDatabase, UnsignedDatabase
from bot.settings.keyring import Keyring
from bot.storage.database import Database, explained

UNSIGNED = ("0001", "0002")
"""The migration after these signs what it finds. Anyone who can edit the database can claim one."""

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
    if revision in UNSIGNED:
        raise UnsignedDatabase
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
        if revision_of(connection) in UNSIGNED:
            raise UnsignedDatabase
        migrate(connection)


def migrate(
    connection: Connection, revision: str = "head", keyring: Callable[[], Keyring] | None = None
) -> None:
    """Without a keyring, a migration that has something to sign fails."""
    config = alembic_config(connection)
    if keyring:
        config.attributes["keyring"] = keyring
    command.upgrade(config, revision)

"""Runs the migrations on the connection that stega passes in, or on the configured database."""

from contextlib import closing

from alembic import context
from sqlalchemy import Connection

from bot.settings import load_settings
from bot.settings.keyring import load_keyring
from bot.storage.database import Database
from bot.storage.models import Base
from bot.storage.schema import exclusively


def migrate(connection: Connection) -> None:
    context.config.attributes.setdefault(
        "keyring", lambda: load_keyring(load_settings(), create=False)
    )
    context.configure(connection, target_metadata=Base.metadata, render_as_batch=True)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with closing(Database(load_settings().database())) as database, exclusively(database) as own:
        migrate(own)

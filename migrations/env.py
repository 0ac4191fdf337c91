"""Runs the migrations on the connection that stega passes in, or on the configured database."""

from contextlib import closing
from typing import NoReturn

from alembic import context
from sqlalchemy import Connection

from bot.errors import UnsignedDatabase
from bot.settings import load_settings
from bot.storage.database import Database
from bot.storage.models import Base
from bot.storage.schema import exclusively


def refuse_to_sign() -> NoReturn:
    raise UnsignedDatabase


def migrate(connection: Connection) -> None:
    context.config.attributes.setdefault("keyring", refuse_to_sign)
    context.configure(connection, target_metadata=Base.metadata, render_as_batch=True)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with closing(Database(load_settings().database())) as database, exclusively(database) as own:
        migrate(own)

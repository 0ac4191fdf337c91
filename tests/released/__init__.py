"""A database that the first release made, with all that it seals. Never make it again.

Its people have the ids that a sandbox gives in this order: the bot, the owner, Alice, who wrote
every story, Bob, Carol, whom the owner admitted, and someone whom the owner removed.
"""

import json
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import LargeBinary, MetaData

from bot.storage import schema
from bot.storage.database import Database

FROZEN = json.loads(Path(__file__).with_name("r0001.json").read_bytes())
_TIMES = ("created_at", "expires_at")


def fill(url):
    """Makes it in an empty database, as if it had been left just now."""
    age = time.time() - FROZEN["made_at"]

    def value(column, stored):
        if stored is not None and isinstance(column.type, LargeBinary):
            return bytes.fromhex(stored)
        return stored + age if stored and column.name in _TIMES else stored

    with closing(Database(url)) as database, schema.exclusively(database) as connection:
        schema.migrate(connection, "0001")
        (tables := MetaData()).reflect(connection)
        for table in tables.sorted_tables:
            for row in FROZEN["tables"].get(table.name, []):
                values = {name: value(table.c[name], stored) for name, stored in row.items()}
                connection.execute(table.insert().values(values))

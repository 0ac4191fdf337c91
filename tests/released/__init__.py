"""A database that each release made, with all that it seals. Never make them again.

Their people have the ids that a sandbox gives in this order: the bot, the owner, Alice, who wrote
every story, Bob, Carol, whom the owner admitted, and someone whom the owner removed.
"""

import base64
import json
import time
import zlib
from contextlib import closing
from pathlib import Path

from sqlalchemy import LargeBinary, MetaData

from bot.storage import schema
from bot.storage.database import Database

RELEASES = {
    revision: json.loads(Path(__file__).with_name(f"r{revision}.json").read_bytes())
    for revision in ("0001", "0006")
}
FROZEN = RELEASES["0001"]
SECOND_BACKUP = zlib.decompress(base64.b64decode(RELEASES["0006"]["backup"]))
"""The file that the second release's `stega db backup` made of its database."""
_TIMES = ("created_at", "expires_at", "at")


def fill(url, revision="0001"):
    """Makes it in an empty database, as if it had been left just now."""
    frozen = RELEASES[revision]
    age = time.time() - frozen["made_at"]

    def value(column, stored):
        if stored is not None and isinstance(column.type, LargeBinary):
            return bytes.fromhex(stored)
        return stored + age if stored and column.name in _TIMES else stored

    with closing(Database(url)) as database, schema.exclusively(database) as connection:
        schema.migrate(connection, revision)
        (tables := MetaData()).reflect(connection)
        for table in tables.sorted_tables:
            for row in frozen["tables"].get(table.name, []):
                values = {name: value(table.c[name], stored) for name, stored in row.items()}
                connection.execute(table.insert().values(values))

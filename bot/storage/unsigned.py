"""Signs a first-release database. It vouches for whatever it finds, so its operator looks first."""

from collections.abc import Callable

from sqlalchemy import Connection, text

from bot.errors import StorageError
from bot.settings.keyring import Keyring
from bot.storage import schema
from bot.storage.database import Database

_SHOWN = {
    "Owner": "SELECT value, NULL FROM facts WHERE name = 'owner'",
    "Admitted people": "SELECT id, name FROM people WHERE admitted",
    "Admitted groups": 'SELECT id, title FROM "groups" WHERE admitted',
    "Named readers": "SELECT DISTINCT user_id, name FROM readers LEFT JOIN people ON id = user_id",
    "Groups that stories are posted to": (
        'SELECT DISTINCT chat_id, title FROM postings LEFT JOIN "groups" ON id = chat_id'
    ),
}


def sign(
    database: Database, keyring: Callable[[], Keyring], confirm: Callable[[str], object]
) -> None:
    """`confirm` is given a summary, and raises to leave the database as it is."""
    with schema.exclusively(database) as connection:
        if schema.revision_of(connection) not in schema.UNSIGNED:
            raise StorageError("This is not a first-release database, so there is nothing to sign.")
        if connection.scalar(text("SELECT count(*) FROM parts WHERE version > 1")):
            raise StorageError(
                "This database has stories that the first release couldn't write, so someone has "
                "set it back. Nothing was signed. Restore a backup."
            )
        if database.is_postgres:  # What is signed is then what was shown.
            connection.execute(
                text('LOCK TABLE facts, people, "groups", stories, readers, postings')
            )
        confirm(_summary(connection))
        schema.migrate(connection, keyring=keyring)


def _summary(connection: Connection) -> str:
    """Names are given as literals, so that none can steer the terminal or pass for another line."""
    lines = []
    for title, query in _SHOWN.items():
        found = connection.execute(text(f"{query} ORDER BY 1"))
        listed = [repr(number) + (f" {name!r}" if name else "") for number, name in found]
        lines.append(f"{title}: {', '.join(listed) or 'none'}")
    count = connection.scalar(text("SELECT count(*) FROM stories WHERE ended IS NULL"))
    return "\n".join([*lines, f"Open stories: {count}"])

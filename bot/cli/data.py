"""`stega db` and `stega keys`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import terminal
from bot.errors import SettingsError

if TYPE_CHECKING:
    from bot.service.deployment import Deployment
    from bot.storage.database import Database


def _database() -> Database:
    from bot.settings import load_settings
    from bot.storage.database import Database

    return Database(load_settings().database())


def _deployment() -> Deployment:
    from bot.service.deployment import open_deployment
    from bot.settings import load_settings

    return open_deployment(load_settings())


@click.group()
def db() -> None:
    """Upgrade, back up or restore the database."""


@db.command()
def upgrade() -> None:
    """Bring the database to this release's revision."""
    from bot.storage import schema

    schema.upgrade(_database())
    terminal.tell(f"The database is at revision {schema.revisions()[0]}.")


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the database to a new FILE, while bots run.

    The file is a SQLite database, even for PostgreSQL. It doesn't hold the master key.
    """
    from bot.storage.backup import backup

    backup(_database(), file)
    terminal.tell(f"Wrote {file}. Stories that are revoked from now on still open from it.")


@db.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty database, of either kind, from a backup."""
    from bot.storage.backup import restore

    restore(file, _database())
    terminal.tell("Restored. Its stories need the master keys that wrote them.")


@db.command("adopt-model")
def adopt_model() -> None:
    """Make STEGA_MODEL the deployment's model.

    Earlier stories open only with the model that wrote them.
    """
    from bot.settings import open_model
    from bot.storage import facts

    deployment = _deployment()
    model = open_model(deployment.settings)
    deployment.database.run(facts.put, facts.MODEL, model.fingerprint)
    terminal.tell(f"The deployment's model is now {model.name}.")


@click.group()
def keys() -> None:
    """List, rotate or retire master keys."""


@keys.command("list")
def list_keys() -> None:
    """Show each key's id, its open stories, and whether it is here."""
    from bot.storage import facts

    deployment = _deployment()
    keyring = deployment.keyring
    counts = {key.id: 0 for key in keyring.keys} | deployment.database.run(facts.stories_by_key)
    for key_id, count in counts.items():
        use = (
            "writes"
            if key_id == keyring.current.id
            else "reads"
            if keyring.get(key_id)
            else "missing"
        )
        click.echo(f"{key_id}  {use:<7}  open stories: {count}")


@keys.command()
def rotate() -> None:
    """Write with a new key from now on. Old stories still open."""
    from bot.service import rotation

    key = rotation.rotate(_deployment())
    terminal.tell(f"The deployment's key is now {key.id}. Restart every bot and worker.")


@keys.command()
@click.argument("key_id", metavar="ID")
@click.option("--yes", is_flag=True, help="Don't ask.")
def retire(key_id: str, yes: bool) -> None:
    """Give up an old key. Its stories never open again."""
    from bot.service import rotation
    from bot.storage import facts

    deployment = _deployment()
    database, keyring = deployment.database, deployment.keyring
    counts = database.run(facts.stories_by_key)
    if key_id in (keyring.current.id, database.run(facts.get, facts.KEY)):
        raise SettingsError("That key is the one in use. Run `stega keys rotate` first.")
    if key_id not in counts and keyring.get(key_id) is None:
        raise SettingsError("There is no key with that id. See `stega keys list`.")
    terminal.tell(f"Stories that will never open again: {counts.get(key_id, 0)}.")
    if not yes:
        click.confirm("Retire the key?", abort=True, err=True)
    rotation.retire(deployment, key_id)
    terminal.tell("Retired. If it is in STEGA_OLD_KEYS, take it out.")


COMMANDS = (db, keys)

"""`stega db` and `stega keys`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli import terminal
from bot.errors import UnsignedDatabase

if TYPE_CHECKING:
    from bot.service.deployment import Deployment


def _deployment() -> Deployment:
    from bot.service.deployment import open_deployment

    return open_deployment(terminal.settings())


@click.group()
def db() -> None:
    """Upgrade, back up or restore the database."""


@db.command()
def upgrade() -> None:
    """Bring the database to this release's revision."""
    from bot.service.deployment import upgrade

    terminal.tell(f"The database is at revision {upgrade(terminal.settings())}.")


@db.command()
@click.option("--yes", is_flag=True, help="Don't ask.")
def sign(yes: bool) -> None:
    """Vouch for a first-release database, and upgrade it.

    That release signed nothing, so whoever could edit its database could choose who reads what.
    This signs all of it, as it stands, under the master key. Never run it on a database that a
    later release has used.
    """
    from bot.service.deployment import sign

    def confirm(summary: str) -> None:
        terminal.tell(summary)
        if not yes:
            question = "Is all that right, and has only the first release ever used this database?"
            click.confirm(question, abort=True, err=True)

    sign(terminal.settings(), confirm)
    terminal.tell("The database is signed, and upgraded.")


@db.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the database to a new FILE, while bots run.

    The file is a SQLite database, even for PostgreSQL. It is sealed under the master key, which it
    doesn't hold.
    """
    from bot.service.deployment import back_up

    back_up(terminal.settings(), file)
    terminal.tell(f"Wrote {file}. Stories that are revoked from now on still open from it.")


@db.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty database, of either kind, from a backup."""
    from bot.service.deployment import restore

    restored = restore(terminal.settings(), file)
    terminal.tell("Restored. Its stories need the master keys that wrote them.")
    if not restored.is_sealed:
        terminal.tell("An earlier release made it, with no seal, so some damage would not show.")
    if not restored.is_signed:
        terminal.tell(UnsignedDatabase.message)


@db.command("adopt-model")
def adopt_model() -> None:
    """Make STEGA_MODEL the deployment's model.

    Earlier stories open only with the model that wrote them.
    """
    from bot.settings import open_model

    deployment = _deployment()
    model = open_model(deployment.settings)
    deployment.adopt_model(model)
    terminal.tell(f"The deployment's model is now {model.name}.")


@click.group()
def keys() -> None:
    """List, rotate or retire master keys."""


@keys.command("list")
def list_keys() -> None:
    """Show each key's id, its open stories, and whether it is here."""
    from bot.service.keys import usage

    keyring = (deployment := _deployment()).keyring
    for key_id, count in usage(deployment).items():
        use = {keyring.current: "writes", None: "missing"}.get(keyring.get(key_id), "reads")
        click.echo(f"{key_id}  {use:<7}  open stories: {count}")


@keys.command()
def rotate() -> None:
    """Write with a new key from now on. Old stories still open."""
    from bot.service.keys import rotate

    key = rotate(_deployment())
    terminal.tell(f"The deployment's key is now {key.id}. Restart every bot and worker.")


@keys.command()
@click.argument("key_id", metavar="ID")
@click.option("--yes", is_flag=True, help="Don't ask.")
def retire(key_id: str, yes: bool) -> None:
    """Give up an old key. Its stories never open again."""
    from bot.service.keys import cost_of_retiring, retire

    deployment = _deployment()
    terminal.tell(f"Stories that will never open again: {cost_of_retiring(deployment, key_id)}.")
    if not yes:
        click.confirm("Retire the key?", abort=True, err=True)
    retire(deployment, key_id)
    terminal.tell("Retired. If it is in STEGA_OLD_KEYS, take it out.")


COMMANDS = (db, keys)

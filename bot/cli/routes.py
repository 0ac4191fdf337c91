"""Who can read a story, when `stega hide` is not told. It never guesses."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

import click

from bot.cli import terminal

if TYPE_CHECKING:
    from bot.settings import Settings

_CHOICES = """\
  --passphrase  whoever knows the passphrase
  --to NAME     one of your contacts
  --room ROOM   everyone in one of your rooms
  --database    whoever has this machine's database and master key"""


class ChosenReaders(NamedTuple):
    """With none, it is the database."""

    passphrase: bool = False
    contacts: tuple[str, ...] = ()
    room: str | None = None


def choose(settings: Settings) -> ChosenReaders:
    """The database, unless there is a sign that something else is meant."""
    if not (doubt := _doubt(settings)):
        return ChosenReaders()
    problem = f"{doubt} Who should be able to read this story?\n{_CHOICES}"
    question = f"{problem}\nType one of these:"
    while (answer := terminal.answer_to(question)) is not None:
        match answer.lstrip("-").split(maxsplit=1):
            case ["passphrase"]:
                return ChosenReaders(passphrase=True)
            case ["to", name]:
                return ChosenReaders(contacts=(name,))
            case ["room", name]:
                return ChosenReaders(room=name)
            case ["database"]:
                return ChosenReaders()
        question = "Type passphrase, database, or to or room and a name:"
    raise click.UsageError(f"{problem}\nGive one of these options.")


def _doubt(settings: Settings) -> str | None:
    from bot.settings.contacts_file import contacts_path
    from bot.settings.keyring import key_file

    if settings.passphrase:
        return "STEGA_PASSPHRASE is set."
    has_key = settings.secret("master_key") or os.path.lexists(key_file(settings))
    if os.path.lexists(contacts_path(settings)) and not has_key:
        return "You have contacts, and no master key."
    return None

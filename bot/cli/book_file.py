"""The file of the user's identity, contacts and rooms, as each command opens it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from bot.cli import passphrases, terminal
from stega_core import AddressBook

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.settings.contacts_file import ContactsFile

LOCK = "identity_passphrase"


def of(settings: Settings, hint: str = "") -> ContactsFile:
    from bot.settings.contacts_file import ContactsFile, contacts_path

    def ask() -> str:
        label = f"Passphrase of {contacts_path(settings)}{hint}"
        return passphrases.ask(settings, LOCK, label=label)

    return ContactsFile(settings, ask, terminal.tell)


@contextmanager
def opened(settings: Settings, hint: str = "", *, creating: bool = False) -> Iterator[ContactsFile]:
    """Someone who has set a passphrase for the file must not believe that this has locked it."""
    file = of(settings, hint)
    if creating and not file.path.exists() and _wants_a_lock():
        file.passphrase = passphrases.ask_new(settings, LOCK, guards="file")
    yield file
    if settings.identity_passphrase and not file.passphrase and file.path.exists():
        terminal.tell(
            f"STEGA_IDENTITY_PASSPHRASE is set, but {file.path} is not locked. "
            "`stega contacts lock` locks it."
        )


def read(settings: Settings) -> AddressBook:
    """An empty one if the user has none. None is made."""
    with opened(settings) as file:
        return file.read() or AddressBook()


def _wants_a_lock() -> bool:
    """It is asked before the file is made, so that no key is ever on the disk in the clear."""
    question = (
        "Whoever gets your keys' file can read your stories. Lock it with a passphrase? [Y/n]"
    )
    while (answer := terminal.answer_to(question)) is not None:
        if answer.lower() in ("", "y", "yes", "n", "no"):
            return not answer.lower().startswith("n")
    return False

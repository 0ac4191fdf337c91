"""The user's identity and contacts on disk: one file, which is replaced whole or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from bot.errors import SettingsError
from bot.settings import Settings
from stega_core import AddressBook
from stega_core.contacts.exports import MAX_BOOK_BYTES
from stega_core.errors import InvalidAddressBook


class ContactsFile:
    """It holds the book's JSON, or its export if it is locked. `ask` gives that passphrase."""

    def __init__(self, settings: Settings, ask: Callable[[], str]) -> None:
        self.path = settings.data_dir / "contacts.key"
        self._settings, self._ask = settings, ask
        self.passphrase: str | None = None
        """What it was read with, and will be saved with."""

    def read(self) -> AddressBook | None:
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_BOOK_BYTES + 1).removeprefix(b"\xef\xbb\xbf")
        except FileNotFoundError:
            return None
        try:
            if not data.startswith(b"stega-bot"):
                return AddressBook.from_json(data)
            self.passphrase = self.passphrase or self._ask()
            return AddressBook.unsealed(data, self.passphrase)
        except InvalidAddressBook as error:
            if error.parameters:
                raise
            raise SettingsError(
                f"{self.path} is damaged. Move it away, and import your last export."
            ) from None

    @contextmanager
    def held(self) -> Iterator[None]:
        """From reading to saving, so that two commands lose neither's change."""
        with FileLock(self._settings.own_folder() / "contacts.lock"):
            yield

    def save(self, book: AddressBook) -> None:
        """Only while it is held. A draft that a killed process left is replaced too."""
        text = book.sealed(self.passphrase) if self.passphrase else book.to_json()
        draft = self.path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        write_new(draft, text)
        draft.replace(self.path)
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def update(self, change: Callable[[AddressBook], AddressBook]) -> AddressBook:
        """It makes the identity at first use."""
        with self.held():
            before = self.read()
            book = change(before or AddressBook())
            if book is not before:
                self.save(book)
        return book


def write_new(path: Path, text: str) -> None:
    """For its owner alone, and never over another file."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        try:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        except OSError:
            path.unlink()
            raise

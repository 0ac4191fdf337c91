"""The user's identity, contacts and rooms on disk: one file, which changes whole or not at all."""

import codecs
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import ClassVar

from filelock import FileLock, Timeout

from bot.errors import SettingsError
from bot.settings import Settings
from stega_core import AddressBook
from stega_core.errors import LOOK_ALIKES, InvalidAddressBook
from stega_core.files import sync
from stega_core.keys.address_book import exports
from stega_core.keys.address_book.chain import today

_RECOVERY = "`stega contacts import --replace FILE` restores an export, and keeps this file aside."


class DamagedContacts(SettingsError):
    message = f"{{path}} is damaged. {_RECOVERY}"


class WrongContactsPassphrase(InvalidAddressBook):
    message = f"{{path}} doesn't open with that passphrase. If it is forgotten, {_RECOVERY}"
    causes: ClassVar = {"typing": f"{message} {LOOK_ALIKES}"}


def contacts_path(settings: Settings) -> Path:
    return settings.data_dir / "contacts.key"


class ContactsFile:
    """It holds the book's JSON, or its export if it is locked. `ask` gives that passphrase.

    A symbolic link is followed, and the draft and the files set aside lie beside its target.
    """

    def __init__(
        self,
        settings: Settings,
        ask: Callable[[], str],
        tell: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.path = contacts_path(settings)
        self._settings, self._ask, self._tell = settings, ask, tell
        self.passphrase: str | None = None
        """What it was read with, and will be saved with."""
        for link in (self.path, *self.path.parents):
            if link.is_symlink() and not link.exists():
                raise SettingsError(
                    f"{link} is a link to {link.readlink()}, which is missing. Put that back, "
                    "or remove the link to start again with a new identity."
                )
        self._target = self.path.resolve()
        self._draft, self._undo = self._beside("draft"), self._beside("undo")
        self._guard = FileLock(self._beside("lock"))

    def read(self) -> AddressBook | None:
        """Every use erases the rooms' keys that have passed their window, in old files too."""
        if (book := self._stored()) is None:
            return None
        if book.on(today()).rooms != book.rooms or self._old_files():
            with self.held():
                book = (self._stored() or book).on(today())
                self.save_if_possible(book)
        return book

    def save_if_possible(self, book: AddressBook) -> None:
        """For a command that only reads, which a full disk or a hard link must not stop."""
        try:
            if (stored := self._stored()) and stored.rooms != book.rooms:
                self._replace(self._target, _encoded(book, self.passphrase))
            self.change_old_files(lambda old: old.on(today()))
        except (OSError, SettingsError):
            self._tell(f"{self.path} can't be changed, so its rooms' old keys are still there.")

    def _stored(self) -> AddressBook | None:
        if self._draft.exists() or self._undo.exists():
            with self.held():
                pass  # That tidies up after a killed process.
        try:
            data = _contents(self._target)
        except FileNotFoundError:
            return None
        try:
            if not _is_locked(data):
                self.passphrase = None
                return AddressBook.from_json(data)
            exports.find_export(data)
            self.passphrase = self.passphrase or self._ask()
            return AddressBook.unsealed(data, self.passphrase)
        except InvalidAddressBook as error:
            if (cause := error.parameters.get("cause")) not in ("passphrase", "typing"):
                raise DamagedContacts(path=str(self.path)) from None
            self.passphrase = None
            raise WrongContactsPassphrase(path=str(self.path), cause=cause) from None

    @contextmanager
    def held(self) -> Iterator[None]:
        """From reading to saving, so that two commands lose neither's change.

        Read once before, so that no other command waits while this one asks for a passphrase.
        """
        self._settings.own_folder()
        try:
            self._guard.acquire(blocking=False)
        except Timeout:
            self._tell(f"Waiting for another stega command, which is changing {self.path}.")
            self._guard.acquire()
        try:
            self._draft.unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                self._undo.replace(self._target)
            yield
        finally:
            self._guard.release()

    def update(self, change: Callable[[AddressBook], AddressBook]) -> AddressBook:
        """It makes the identity at first use."""
        self.read()
        with self.held():
            book = change(self.read() or AddressBook())
            self.save(book)
        return book

    def save(self, book: AddressBook) -> None:
        """Only while it is held, as are the methods below."""
        self._replace(self._target, _encoded(book, self.passphrase))

    def change_old_files(self, change: Callable[[AddressBook], AddressBook]) -> None:
        """Those that were set aside hold rooms' keys too."""
        for path in self._old_files():
            phrase = self.passphrase if _is_locked(data := _contents(path)) else None
            with suppress(InvalidAddressBook):  # It is damaged, or has a passphrase of its own.
                old = AddressBook.unsealed(data, phrase) if phrase else AddressBook.from_json(data)
                if (new := change(old)).rooms != old.rooms:
                    self._replace(path, _encoded(new, phrase))

    def lock(self, book: AddressBook, passphrase: str) -> None:
        """The files set aside hold keys and names too."""
        self._refuse_hard_link(self._target)
        for path in self._old_files():
            if not _is_locked(data := _contents(path)):
                self._replace(path, exports.seal(data, passphrase).encode())
        self.passphrase = passphrase
        self.save(book)

    def unlock(self, book: AddressBook, passphrase: str) -> None:
        """It writes in place, as a kill would leave a plain draft beside the locked file.

        Until that is done, a locked copy waits for `held` to put it back.
        """
        self._refuse_hard_link(self._target)
        self._replace(self._undo, self._target.read_bytes())
        with self._target.open("r+b") as file:
            file.write(book.to_json().encode())
            file.truncate()
            os.fsync(file.fileno())
        self._undo.unlink()
        sync(self._target.parent)
        self.passphrase = None
        for path in self._old_files():
            with suppress(InvalidAddressBook):  # It has a passphrase of its own.
                self._replace(path, exports.unseal(_contents(path), passphrase))

    def set_aside(self) -> Path:
        """Keeps a copy of the file as it is, under a new name."""
        self._refuse_hard_link(self._target)
        copy = next(path for n in count(1) if not (path := self._beside(f"old-{n}")).exists())
        self._replace(copy, self._target.read_bytes())
        return copy

    def _beside(self, suffix: str) -> Path:
        return self._target.with_name(f"{self._target.name.removesuffix('.key')}.{suffix}")

    def _old_files(self) -> list[Path]:
        start = self._beside("old-").name
        return [path for path in self._target.parent.iterdir() if path.name.startswith(start)]

    def _replace(self, path: Path, data: bytes) -> None:
        self._refuse_hard_link(path)
        write_new(self._draft, data)
        self._draft.replace(path)
        sync(self._target.parent)

    @staticmethod
    def _refuse_hard_link(path: Path) -> None:
        if path.exists() and path.stat().st_nlink > 1:
            raise SettingsError(
                f"{path} has another name, a hard link, which would keep what it holds today. "
                "Nothing was changed. Remove the other name, or make it a symbolic link."
            )


def _encoded(book: AddressBook, passphrase: str | None) -> bytes:
    return (book.sealed(passphrase) if passphrase else book.to_json()).encode()


def _contents(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(exports.MAX_BOOK_BYTES + 1).removeprefix(codecs.BOM_UTF8)


def _is_locked(data: bytes) -> bool:
    return data.lstrip().startswith(b"stega-bot")


def write_new(path: Path, data: bytes) -> None:
    """For its owner alone, and never over another file or through a link."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        try:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        except OSError:
            path.unlink()
            raise

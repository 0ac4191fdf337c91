"""`stega reveal`."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

import click

from bot.cli import book_file, passphrases, terminal
from stega_core import (
    AddressBook,
    ContactHolder,
    KeyHolder,
    Passphrase,
    Revealed,
    RoomHolder,
    reveal_with,
)
from stega_core.errors import NoStory, RevealError, SeveralSecrets
from stega_core.keys.address_book import invitations
from stega_core.keys.address_book.chain import today
from stega_core.keys.contact import Correspondent
from stega_core.keys.room import RoomDay, note_opened

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.values.work import Outcome

_READING = "Reading. A long chat, a damaged copy and each other model take longer."
_SEVERAL = "This text holds several secrets. Add --json to print them all."
_MENDED = "The copy was damaged, and has been mended. The secret is exact."


@dataclass(frozen=True)
class _Secret:
    data: bytes = field(repr=False)
    mended: bool = False
    writer: str | None = None
    reader: str | None = None
    """Of one's own story."""
    name: str | None = None
    """Of a file."""
    room: str | None = None
    date: str | None = None
    seen: bool = False
    retired: bool = False


@click.command(short_help="Read the secrets in a story or a chat.")
@terminal.input_file
@passphrases.option
@click.option("--contacts", is_flag=True, help="Try each contact and room, and name the writer.")
@click.option("--json", "as_json", is_flag=True, help="Print every secret, as one object a line.")
def reveal(file: BinaryIO, passphrase: bool, contacts: bool, as_json: bool) -> None:
    """Read the story in FILE or stdin, as UTF-8, and print the secret's exact bytes.

    Give all the stories of a long secret, in any order. With --json the text may be a whole chat.
    """
    if passphrase and contacts:
        raise click.UsageError("Give --contacts or --passphrase, not both.")
    settings = terminal.settings()
    text = terminal.read_text(file)
    if not (passphrase or contacts):
        _from_database(settings, text, as_json)
        return
    found = (_with_passphrase if passphrase else _from_the_book)(settings, text)
    secrets = [one for one in found if isinstance(one, _Secret)]
    troubles = [one for one in found if isinstance(one, RevealError)]
    if len(found) > 1 and not as_json:
        raise SeveralSecrets(_SEVERAL)
    for secret in secrets:
        (_print_json if as_json else _print_bytes)(secret)
    _report(troubles, bool(secrets))


def _report(troubles: Sequence[RevealError], any_opened: bool) -> None:
    for trouble in troubles if any_opened else troubles[:-1]:
        terminal.tell(str(trouble))
    if not any_opened:
        raise troubles[-1]


def _with_passphrase(settings: "Settings", text: str) -> list[_Secret | RevealError]:
    found = _read(settings, [Passphrase(passphrases.ask(settings))], text)
    return [one if isinstance(one, RevealError) else _plain(one) for one in found]


def _from_the_book(settings: "Settings", text: str) -> list[_Secret | RevealError]:
    with book_file.opened(settings) as file:
        book = file.read() or AddressBook()
        holders: list[KeyHolder] = [RoomHolder(book.rooms, today())] if book.rooms else []
        if book.contacts or not holders:
            holders.append(ContactHolder(book))
        found = _read(settings, holders, text)
        if not any(isinstance(one, Revealed) and isinstance(one.key, RoomDay) for one in found):
            return _named(book, found)[1]
        with file.held():
            book, secrets = _named(file.read() or book, found)
            file.save_if_possible(book.on(today()))
    return secrets


def _read(
    settings: "Settings", holders: list[KeyHolder], text: str
) -> list[Revealed | RevealError]:
    from bot.settings import open_shelf

    terminal.tell_a_person(_READING)
    return reveal_with(open_shelf(settings), holders, text)


def _plain(found: Revealed) -> _Secret:
    """An invitation is shown as its line, which `stega rooms join` takes too."""
    data = found.secret
    shown = invitations.line(data).encode() if invitations.is_whole(data) else data
    return _Secret(shown, found.mended, name=found.name)


def _named(
    book: AddressBook, found: list[Revealed | RevealError]
) -> tuple[AddressBook, list[_Secret | RevealError]]:
    """Each with its writer, and the book in which the rooms' stories have been seen."""
    secrets: list[_Secret | RevealError] = []
    for one in found:
        if isinstance(one, RevealError):
            secrets.append(one)
        elif isinstance(one.key, RoomDay):
            book, story = note_opened(book, one.key, one.story_id, one.sender)
            secrets.append(
                replace(
                    _plain(one),
                    seen=story.seen,
                    retired=story.retired,
                    writer=story.sender,
                    room=story.room,
                    date=str(story.date),
                )
            )
        elif isinstance(one.key, Correspondent):
            name, secret = book.label_of(one.key.contact), _plain(one)
            secrets.append(
                replace(secret, reader=name) if one.key.own else replace(secret, writer=name)
            )
    return book, secrets


def _from_database(settings: "Settings", text: str, as_json: bool) -> None:
    from bot.service.deployment import open_deployment
    from bot.service.reveal import at_once
    from bot.values.markup import as_plain

    printed: list[Outcome] = []

    def write(found: "Outcome") -> None:
        data, name = as_plain(found.secret, found.label), found.label.name if found.label else None
        (_print_json if as_json else _print_bytes)(_Secret(data, found.mended, name=name))
        printed.append(found)

    ask = partial(passphrases.ask, settings)
    try:
        _report(at_once(open_deployment(settings), text, ask, write, as_json), bool(printed))
    except SeveralSecrets:
        raise SeveralSecrets(_SEVERAL) from None
    except NoStory as error:
        untried = (
            " STEGA_PASSPHRASE is tried only with --passphrase." if settings.passphrase else ""
        )
        raise NoStory(
            f"{error} If it was hidden with --passphrase, add that; with --to or --room, add "
            f"--contacts.{untried}"
        ) from None


def _print_bytes(secret: _Secret) -> None:
    if secret.room:
        again = " You have seen it before." if secret.seen else ""
        terminal.tell(f"From {secret.writer} in {secret.room}, {secret.date}.{again}")
        if secret.retired:
            terminal.tell("It is under the key from before the renewal, which former members have.")
    elif secret.writer:
        terminal.tell(f"From {secret.writer}.")
    if secret.reader:
        terminal.tell(f"Your own story, to {secret.reader}.")
    if secret.name:
        terminal.tell(f"It is a file named {secret.name}.")
    terminal.write(secret.data)
    if secret.mended:
        terminal.tell(_MENDED)


def _print_json(secret: _Secret) -> None:
    try:
        content = {"text": secret.data.decode()}
    except UnicodeError:
        content = {"base64": base64.b64encode(secret.data).decode()}
    about = {
        "name": secret.name,
        "from": secret.writer,
        "to": secret.reader,
        "room": secret.room,
        "date": secret.date,
        "mended": secret.mended,
        "seen": secret.seen,
        "retired": secret.retired,
    }
    fields = {**content, **{name: value for name, value in about.items() if value}}
    terminal.write(f"{json.dumps(fields)}\n".encode())


COMMANDS = (reveal,)

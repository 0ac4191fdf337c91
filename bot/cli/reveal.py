"""`stega reveal`."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

import click

from bot.cli import passphrases, terminal
from bot.cli.contacts import address_book
from stega_core import ContactHolder, KeyHolder, Passphrase, Revealed, reveal_with
from stega_core.errors import NoStory, RevealError, SeveralSecrets
from stega_core.keys.contact import Correspondent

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


@click.command(short_help="Read the secrets in a story or a chat.")
@terminal.input_file
@passphrases.option
@click.option("--contacts", is_flag=True, help="Try each contact, and name the writer on stderr.")
@click.option("--json", "as_json", is_flag=True, help="Print every secret, as one object a line.")
def reveal(file: BinaryIO, passphrase: bool, contacts: bool, as_json: bool) -> None:
    """Read the story in FILE or stdin, as UTF-8, and print the secret's exact bytes.

    Give all the stories of a long secret, in any order. With --json the text may be a whole chat.
    """
    if passphrase and contacts:
        raise click.UsageError("Give --contacts or --passphrase, not both.")
    settings = terminal.settings()
    text = terminal.read_story(file)
    if not (passphrase or contacts):
        _from_database(settings, text, as_json)
        return
    found = _end_to_end(settings, text, passphrase)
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


def _end_to_end(settings: "Settings", text: str, passphrase: bool) -> list[_Secret | RevealError]:
    from bot.settings import open_shelf

    def named(found: Revealed) -> _Secret:
        secret = _Secret(found.secret, found.mended)
        if not isinstance(found.key, Correspondent):
            return secret
        name = book.label_of(found.key.contact)
        return replace(secret, reader=name) if found.key.own else replace(secret, writer=name)

    holder: KeyHolder
    if passphrase:
        holder = Passphrase(passphrases.ask(settings))
    else:
        holder = ContactHolder(book := address_book(settings))
    terminal.tell_a_person(_READING)
    found = reveal_with(open_shelf(settings), [holder], text)
    return [one if isinstance(one, RevealError) else named(one) for one in found]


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
            f"{error} If it was hidden with --passphrase, add that; with --to, add --contacts."
            f"{untried}"
        ) from None


def _print_bytes(secret: _Secret) -> None:
    if secret.writer:
        terminal.tell(f"From {secret.writer}.")
    if secret.reader:
        terminal.tell(f"Your own story, to {secret.reader}.")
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
        "mended": secret.mended,
    }
    fields = {**content, **{name: value for name, value in about.items() if value}}
    terminal.write(f"{json.dumps(fields)}\n".encode())


COMMANDS = (reveal,)

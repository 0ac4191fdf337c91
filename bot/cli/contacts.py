"""`stega contacts`: the user's identity, and the people whose cards they hold."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

import stega_core
from bot.cli import book_file, passphrases, terminal
from bot.errors import SettingsError
from stega_core import AddressBook, Card, errors, safety_words
from stega_core.keys.address_book.cards import MAX_CARD_CHARS
from stega_core.keys.address_book.chain import today
from stega_core.keys.address_book.exports import MAX_BOOK_BYTES, find_export

if TYPE_CHECKING:
    from bot.settings.contacts_file import ContactsFile


@click.group(short_help="Exchange cards, for stories that only one person can read.")
def contacts() -> None:
    """Exchange cards once. Then use `hide --to NAME` and `reveal --contacts`."""


@contacts.command()
@click.option("--qr/--no-qr", default=None, help="A QR code on stderr. By default, at a terminal.")
@click.option("--passphrase", is_flag=True, help="Print a passphrase story that holds the card.")
@click.option("--prompt", metavar="TEXT", help="What that story is about.")
def me(qr: bool | None, passphrase: bool, prompt: str | None) -> None:
    """Print your card. It names STEGA_MODEL as the model to write to you with."""
    import segno

    from bot.settings import open_shelf

    if prompt is not None and not passphrase:
        raise click.UsageError("--prompt needs --passphrase.")
    if qr and passphrase:
        raise click.UsageError("Give --qr or --passphrase, not both.")
    stega_core.check_request(b"card", prompt=prompt)
    settings = terminal.settings()
    shelf, phrase = open_shelf(settings), passphrases.ask_new(settings) if passphrase else None
    with book_file.opened(settings, creating=True) as file:
        identity = (file.read() or file.update(lambda book: book)).identity
    if phrase:
        with shelf.use() as model, terminal.progress("Writing") as report:
            card = bytes(identity.card(model.fingerprint))
            [line] = stega_core.hide_with_passphrase(
                model, phrase, card, prompt=prompt, progress=report
            )
    else:
        passphrases.tell_if_unused(settings)
        if not (fingerprint := shelf.fingerprint(shelf.default)):
            with shelf.use() as model:
                fingerprint = model.fingerprint
        line = str(identity.card(fingerprint))
        if qr or (qr is None and sys.stdout.isatty()):
            segno.make_qr(line).terminal(sys.stderr, compact=True)
    click.echo(line)


@contacts.command()
@click.argument("name")
@terminal.input_file
@click.option("--replace", is_flag=True, help="Take a new key for a name that has one.")
@click.option("--passphrase", is_flag=True, help="The card is inside a passphrase story.")
def add(name: str, file: BinaryIO, replace: bool, passphrase: bool) -> None:
    """Add the card in FILE or stdin as NAME, and print your safety words."""
    from bot.settings import open_shelf

    settings = terminal.settings()
    if passphrase:
        text, phrase = terminal.read_text(file), passphrases.ask(settings)
        card = Card.parse(stega_core.reveal_with_passphrase(open_shelf(settings), phrase, text))
    else:
        passphrases.tell_if_unused(settings)
        card = Card.parse(terminal.read(file, MAX_CARD_CHARS, "card"))
    try:
        with book_file.opened(settings, creating=True) as own:
            book = own.update(lambda book: book.adding(name, card, replace=replace))
    except errors.ContactConflict as error:
        advice = "" if error.parameters else " Add --replace for that."
        raise errors.ContactConflict(f"{error}{advice}") from None
    terminal.tell(
        "Compare these words with your contact's, in person or on a call. "
        "If any differs, a card was swapped: remove the contact."
    )
    click.echo(safety_words(book.identity, card))


@contacts.command("list")
def list_() -> None:
    """Print each contact's name, model and safety words, with tabs between them."""
    from bot.settings import open_shelf

    settings = terminal.settings()
    book, shelf = book_file.read(settings), open_shelf(settings)
    models = {model: shelf.find(model) for model in {c.model for c in book.contacts.values()}}
    for name in sorted(book.contacts, key=str.casefold):
        card = book.contacts[name]
        model = models[card.model] or f"model {card.model}"
        click.echo(f"{book.label_of(name)}\t{model}\t{safety_words(book.identity, card)}")
    if not book.contacts:
        terminal.tell("You have no contacts yet. Add a card with `stega contacts add NAME`.")


@contacts.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a contact. Stories between you no longer open, until you add the card again."""
    with book_file.opened(terminal.settings()) as file:
        file.update(lambda book: book.without(name))


@contacts.command()
def lock() -> None:
    """Encrypt your identity, contacts and rooms under a passphrase."""
    settings = terminal.settings()
    file = book_file.of(settings)

    def unlocked() -> AddressBook:
        book = file.read() or AddressBook()
        if file.passphrase:
            raise errors.InvalidInput("They are locked. To change the passphrase, unlock first.")
        return book

    unlocked()
    phrase = passphrases.ask_new(settings, book_file.LOCK, guards="file")
    with file.held():
        file.lock(unlocked(), phrase)


@contacts.command()
def unlock() -> None:
    """Keep your identity, contacts and rooms with no passphrase again."""
    file = book_file.of(terminal.settings())
    file.read()
    with file.held():
        if (book := file.read()) and file.passphrase:
            file.unlock(book, file.passphrase)
        else:
            terminal.tell("They were not locked.")


@contacts.command()
@click.argument("target", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
def export(target: Path | None) -> None:
    """Write your identity, contacts and rooms, encrypted, to a new FILE or stdout."""
    from bot.settings.contacts_file import write_new

    settings = terminal.settings()
    with book_file.opened(settings) as file:
        book = file.read()
    if not book:
        raise errors.InvalidInput("You have no identity yet. `stega contacts me` makes one.")
    text = book.sealed(passphrases.ask_new(settings, guards="file"))
    if target and str(target) != "-":
        write_new(target, text.encode())
    else:
        click.echo(text, nl=False)


@contacts.command("import")
@terminal.input_file
@click.option("--replace", is_flag=True, help="Set aside what is here, even if it won't open.")
def import_(file: BinaryIO, replace: bool) -> None:
    """Take the identity, contacts and rooms in an export. Contacts that only you have are kept."""
    settings, data = terminal.settings(), terminal.read(file, MAX_BOOK_BYTES, "export")
    if not data.strip():
        raise errors.InvalidInput("The export is empty. Give the file that `export` wrote.")
    find_export(data)
    phrase = passphrases.ask(settings, label="Passphrase of the export")
    try:
        new = AddressBook.unsealed(data, phrase)
    except errors.InvalidAddressBook as error:
        if (cause := error.parameters.get("cause")) not in ("passphrase", "typing"):
            raise
        hint = f" {errors.LOOK_ALIKES}" if cause == "typing" else ""
        raise errors.InvalidAddressBook(
            f"The export doesn't open with that passphrase.{hint}"
        ) from None
    with book_file.opened(
        settings, " (Enter if it is forgotten)" if replace else "", creating=True
    ) as own:
        if replace:
            _replace(own, new)
        else:
            own.read()
            with own.held():
                new = _merged(old, new) if (old := own.read()) else new
                own.save(new.on(today()))
    terminal.tell(f"Imported. Contacts: {len(new.contacts)}. Rooms: {len(new.rooms)}.")


def _replace(own: ContactsFile, new: AddressBook) -> None:
    """The lock stays if its passphrase is known."""
    try:
        own.read()
        opens = True
    except (SettingsError, errors.InvalidInput):
        opens = False
    with own.held():
        aside = own.set_aside() if own.path.exists() else None
        own.save(new.on(today()))
    if aside:
        terminal.tell(f"What {own.path} held is kept as {aside}. Delete that when you are sure.")
    if not opens:
        terminal.tell(
            "It didn't open, so the new file has no lock. `stega contacts lock` adds one."
        )


def _merged(old: AddressBook, new: AddressBook) -> AddressBook:
    advice = "Nothing was imported. --replace sets aside what is here, and takes the export."
    if old.identity.key != new.identity.key:
        raise errors.InvalidInput(f"You have another identity here. {advice}")
    try:
        return old.merged(new)
    except errors.ContactConflict as error:
        if error.parameters:
            raise
        raise errors.ContactConflict(f"A name has another key in the export. {advice}") from None


COMMANDS = (contacts,)

"""`stega contacts`: the user's identity, and the people whose cards they hold."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

import stega_core
from bot.cli import passphrases, terminal
from stega_core import AddressBook, Card, errors, safety_words
from stega_core.contacts.cards import MAX_CARD_CHARS
from stega_core.contacts.exports import MAX_BOOK_BYTES, find_export

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.settings.contacts_file import ContactsFile

_LOCK = "identity_passphrase"


def _file(settings: Settings) -> ContactsFile:
    from bot.settings.contacts_file import ContactsFile

    return ContactsFile(settings, partial(passphrases.ask, settings, _LOCK))


def address_book(settings: Settings) -> AddressBook:
    """An empty one if the user has none. Nothing is saved."""
    return _file(settings).read() or AddressBook()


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
    stega_core.check_request(b"card", prompt=prompt)
    settings = terminal.settings()
    shelf, identity = open_shelf(settings), _file(settings).update(lambda book: book).identity
    if passphrase:
        phrase = passphrases.ask_new(settings)
        with shelf.use() as model, terminal.progress("Writing") as report:
            card = bytes(identity.card(model.fingerprint))
            [line] = stega_core.hide_with_passphrase(
                model, phrase, card, prompt=prompt, progress=report
            )
    else:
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
        text, phrase = terminal.read_story(file), passphrases.ask(settings)
        card = Card.parse(stega_core.reveal_with_passphrase(open_shelf(settings), phrase, text))
    else:
        card = Card.parse(terminal.read(file, MAX_CARD_CHARS, "card"))
    try:
        book = _file(settings).update(lambda book: book.adding(name, card, replace=replace))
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
    book, shelf = address_book(settings), open_shelf(settings)
    models = {model: shelf.find(model) for model in {c.model for c in book.contacts.values()}}
    for name in sorted(book.contacts, key=str.casefold):
        card = book.contacts[name]
        model = models[card.model] or f"model {card.model}"
        click.echo(f"{name}\t{model}\t{safety_words(book.identity, card)}")
    if not book.contacts:
        terminal.tell("You have no contacts yet. Add a card with `stega contacts add NAME`.")


@contacts.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a contact. Stories between you no longer open, until you add the card again."""
    _file(terminal.settings()).update(lambda book: book.without(name))


@contacts.command()
def lock() -> None:
    """Encrypt your identity and contacts under a passphrase."""
    settings = terminal.settings()
    file = _file(settings)
    with file.held():
        book = file.read() or AddressBook()
        if file.passphrase:
            raise errors.InvalidInput("They are locked. To change the passphrase, unlock first.")
        file.passphrase = passphrases.ask_new(settings, _LOCK, guards="file")
        file.save(book)


@contacts.command()
def unlock() -> None:
    """Keep your identity and contacts with no passphrase again."""
    file = _file(terminal.settings())
    with file.held():
        if (book := file.read()) and file.passphrase:
            file.passphrase = None
            file.save(book)


@contacts.command()
@click.argument("target", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
def export(target: Path | None) -> None:
    """Write your identity and contacts, encrypted, to a new FILE or stdout."""
    from bot.settings.contacts_file import write_new

    settings = terminal.settings()
    if not (book := _file(settings).read()):
        raise errors.InvalidInput("You have no identity yet. `stega contacts me` makes one.")
    text = book.sealed(passphrases.ask_new(settings, guards="file"))
    if target and str(target) != "-":
        write_new(target, text)
    else:
        click.echo(text, nl=False)


@contacts.command("import")
@terminal.input_file
@click.option("--replace", is_flag=True, help="Discard the identity and contacts that are here.")
def import_(file: BinaryIO, replace: bool) -> None:
    """Take the identity and contacts in an export. Contacts that only you have are kept."""
    settings, data = terminal.settings(), terminal.read(file, MAX_BOOK_BYTES, "export")
    find_export(data)
    new, own = AddressBook.unsealed(data, passphrases.ask(settings)), _file(settings)
    with own.held():
        if (old := own.read()) and not replace:
            new = _merged(old, new)
        own.save(new)
    terminal.tell(f"Imported. Contacts: {len(new.contacts)}.")


def _merged(old: AddressBook, new: AddressBook) -> AddressBook:
    advice = "Nothing was imported. Export what is here, and then add --replace."
    if old.identity.key != new.identity.key:
        raise errors.InvalidInput(f"You have another identity here. {advice}")
    known = {card.key for card in old.contacts.values()}
    try:
        for name, card in new.contacts.items():
            old = old if card.key in known else old.adding(name, card)
    except errors.ContactConflict as error:
        if error.parameters:
            raise
        raise errors.ContactConflict(f"A name has another key in the export. {advice}") from None
    return old


COMMANDS = (contacts,)

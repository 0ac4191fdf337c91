"""`stega reveal`."""

from functools import partial
from typing import BinaryIO

import click

import stega_core
from bot.cli import passphrases, terminal
from bot.cli.contacts import address_book
from stega_core.errors import NoStory

_READING = "Reading. If it doesn't open as it is, mending and each other model take longer."


@click.command(short_help="Read the secret in a story.")
@terminal.input_file
@passphrases.option
@click.option("--contacts", is_flag=True, help="Try each contact, and name the writer on stderr.")
def reveal(file: BinaryIO, passphrase: bool, contacts: bool) -> None:
    """Read the story in FILE or stdin, as UTF-8, and print the secret's exact bytes.

    Give all the stories of a long secret, in any order.
    """
    from bot.settings import open_shelf

    if passphrase and contacts:
        raise click.UsageError("Give --contacts or --passphrase, not both.")
    settings = terminal.settings()
    text = terminal.read_story(file)
    if passphrase:
        phrase = passphrases.ask(settings)
        terminal.tell_a_person(_READING)
        opened = stega_core.open_with_passphrase(open_shelf(settings), phrase, text)
        terminal.write(opened.secret)
        mended = opened.mended
    elif contacts:
        book = address_book(settings)
        terminal.tell_a_person(_READING)
        letter = stega_core.open_from_contacts(open_shelf(settings), book, text)
        terminal.tell(f"{'Your own story, to' if letter.own else 'From'} {letter.contact}.")
        terminal.write(letter.secret)
        mended = letter.mended
    else:
        from bot.service.deployment import open_deployment
        from bot.service.reveal import at_once

        ask = partial(passphrases.ask, settings)
        try:
            mended = at_once(open_deployment(settings), text, ask, terminal.write)
        except NoStory as error:
            raise NoStory(
                f"{error} If it was hidden with --passphrase, add that; with --to, add --contacts."
            ) from None
    if mended:
        terminal.tell("The copy was damaged, and has been mended. The secret is exact.")


COMMANDS = (reveal,)

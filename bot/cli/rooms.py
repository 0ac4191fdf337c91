"""`stega rooms`: groups that share a key, so that one story reaches all their members."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import click

from bot.cli import book_file, terminal
from bot.cli.stories import hide_for_contacts, print_stories, writer_of
from stega_core import (
    AddressBook,
    ContactHolder,
    Revealed,
    Room,
    errors,
    language_named,
    reveal_with,
)
from stega_core.keys.address_book import invitations, room_voices
from stega_core.keys.address_book.chain import date_of, today
from stega_core.keys.address_book.room import DEFAULT_DAYS, MAX_DAYS
from stega_core.keys.contact import Correspondent
from stega_core.packing import language_of

if TYPE_CHECKING:
    from bot.settings import Settings

_room = click.argument("name", metavar="ROOM")
_me = click.option("--as", "me", required=True, metavar="NAME", help="The name on your stories.")
_to = click.option(
    "--to", metavar="CONTACT", multiple=True, help="Print a story for this contact. Repeat it."
)


@click.group(short_help="Talk in a group, with one story for each message.")
def rooms() -> None:
    """One creates a room and invites the rest. Then use `hide --room` and `reveal --contacts`."""


@rooms.command()
@_room
@_me
@click.option(
    "--voice",
    type=click.File("rb"),
    metavar="FILE",
    help="A dozen messages from the chat that it hides in, one a line, to sound like.",
)
@click.option("--language", metavar="CODE", help="Of its texts. By default, the voice's.")
@click.option(
    "--days",
    type=click.IntRange(1, MAX_DAYS),
    default=DEFAULT_DAYS,
    show_default=True,
    help="How long a story can be opened.",
)
def create(name: str, me: str, voice: BinaryIO | None, language: str | None, days: int) -> None:
    """Make a room. Its members will all use this machine's model for its language."""
    from bot.settings import open_shelf

    settings, lines = terminal.settings(), tuple[str, ...]()
    if voice:
        messages = room_voices.messages_in(terminal.read_text(voice, "voice"))
        lines = room_voices.chosen(messages)
    spoken = language_named(language or language_of(" ".join(lines)))
    with (shelf := open_shelf(settings)).use(spoken.writer(shelf)) as model:
        room = Room.create(
            name, me, model.fingerprint, today(), days=days, language=spoken.code, voice=lines
        )
    with book_file.opened(settings, creating=True) as file:
        file.update(lambda book: book.with_room(room))
    if voice:
        terminal.tell(
            f"Its voice is {len(lines)} of the {len(messages)} messages, in {spoken.name}."
        )
    terminal.tell(f"{room.name} is made. Bring others in with `stega rooms invite`.")


@rooms.command()
@_room
@_to
def invite(name: str, to: tuple[str, ...]) -> None:
    """Print an invitation. Whoever gets it can read every story from today on."""
    settings = terminal.settings()
    book = book_file.read(settings)
    _invite(settings, book, book.room_named(name), to)


def _invite(settings: Settings, book: AddressBook, room: Room, to: tuple[str, ...]) -> None:
    import segno

    invitation = invitations.packed(room, today())
    if to:
        return print_stories(hide_for_contacts(settings, book, to, invitation))
    if sys.stdout.isatty():  # Capitals make a smaller code.
        segno.make_qr(invitations.line(invitation).upper()).terminal(sys.stderr, compact=True)
    terminal.tell("This is as secret as the room, and looks like a key. Show it in person.")
    click.echo(invitations.line(invitation))


@rooms.command()
@terminal.input_file
@_me
@click.option("--room", "name", metavar="ROOM", help="What to call it here, if its name is taken.")
def join(file: BinaryIO, me: str, name: str | None) -> None:
    """Take the invitation in FILE or stdin, or a contact's story that holds one."""
    from bot.settings import open_shelf

    settings, text = terminal.settings(), terminal.read_text(file, "invitation")
    shelf = open_shelf(settings)
    line = invitations.find(text)
    given, sender = (line, None) if line else _in_a_story(settings, text)
    invited = invitations.accept(given, me, today())
    room = replace(invited, name=" ".join(name.split())) if name else invited
    with shelf.use(writer_of(shelf, room)):  # It is fetched now, while the user is waiting for it.
        pass

    def joined(book: AddressBook) -> AddressBook:
        for known in book.rooms:
            if known.id == room.id and known.name != room.name:
                raise errors.InvalidInvitation(cause="other", theirs=room.name, ours=known.name)
        return book.joining(room).on(today())

    with book_file.opened(settings, creating=True) as own:
        own.update(joined)
    terminal.tell(
        f"You are {room.me} in {room.name}" + (f", invited by {sender}." if sender else ".")
    )


def _in_a_story(settings: Settings, text: str) -> tuple[bytes, str | None]:
    """The invitation, and the contact who sent it."""
    from bot.settings import open_shelf

    if not (book := book_file.read(settings)).contacts:
        raise errors.InvalidInvitation
    found = reveal_with(open_shelf(settings), [ContactHolder(book)], text)
    held = {
        one.secret: book.label_of(one.key.contact)
        for one in found
        if isinstance(one, Revealed) and isinstance(one.key, Correspondent)
        if invitations.is_whole(one.secret)
    }
    if len(held) > 1:
        raise errors.InvalidInvitation(cause="several")
    if not held:
        troubles = (one for one in found if isinstance(one, errors.RevealError))
        raise next(troubles, errors.InvalidInvitation())
    return held.popitem()


@rooms.command()
@_room
@_to
def renew(name: str, to: tuple[str, ...]) -> None:
    """Give the room a new key. Only those who join again can read what you write from now on."""
    settings = terminal.settings()
    with book_file.opened(settings) as file:

        def renewed(book: AddressBook) -> AddressBook:
            for contact in to:  # A mistyped name must leave the key as it is.
                book.card_of(contact)
            return book.with_room(book.room_named(name).renewed(today()))

        book = file.update(renewed)
    terminal.tell(
        "The key is new. Until someone joins again, the former members read what they write."
    )
    if to:
        _invite(settings, book, book.room_named(name), to)
    else:
        terminal.tell("`stega rooms invite` prints their invitation.")


@rooms.command()
@_room
def confirm(name: str) -> None:
    """Say that the clock is right, after half a year away. It erases the older keys."""
    with book_file.opened(terminal.settings()) as file:
        file.update(lambda book: book.with_room(book.room_named(name).confirming(today())))
    terminal.tell(f"Today is {date_of(today())}.")


@rooms.command("list")
def list_() -> None:
    """Print each room, your name in it, the first day that opens and its model, with tabs."""
    from bot.settings import open_shelf

    settings = terminal.settings()
    book, shelf = book_file.read(settings), open_shelf(settings)
    for room in sorted(book.rooms, key=lambda room: room.name.casefold()):
        since = date_of(min(chain.first for chain in room.chains))
        model = shelf.find(room.model) or f"model {room.model}"
        click.echo(f"{room.name}\t{room.me}\t{since}\t{model}")
    if not book.rooms:
        terminal.tell("You are in no room. See `stega rooms create` and `stega rooms join`.")


@rooms.command()
@_room
def leave(name: str) -> None:
    """Erase the room's keys. Its stories no longer open here."""
    with book_file.opened(terminal.settings()) as file:
        gone = (file.read() or AddressBook()).room_named(name).id
        with file.held():
            file.change_old_files(
                lambda old: replace(old, rooms=tuple(r for r in old.rooms if r.id != gone))
            )
            file.update(lambda book: book.leaving(name))


COMMANDS = (rooms,)

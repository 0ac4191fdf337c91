"""`stega hide` and `stega story`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
from click.core import ParameterSource

import stega_core
from bot.cli import book_file, passphrases, routes, terminal
from stega_core import (
    LANGUAGES,
    MAX_SECRET_BYTES,
    PROFILES,
    STYLES,
    AddressBook,
    Card,
    ContactRecipient,
    Options,
    Passphrase,
    Recipient,
    Room,
    RoomRecipient,
    cover,
    language_named,
)
from stega_core.errors import InvalidInput, ModelUnavailable
from stega_core.keys.address_book.chain import today
from stega_core.limits import secret_bytes
from stega_core.story.progress import Progress

if TYPE_CHECKING:
    from bot.settings import Settings
    from stega_core.model.shelf import Shelf

_PROFILE_HELP = "; ".join(f"{name} ({profile.summary})" for name, profile in PROFILES.items())
_prompt_option = click.option(
    "--prompt", metavar="TEXT", help="What the story is about. By default, a new idea."
)
_style_option = click.option(
    "--style",
    metavar="NAME",
    help="; ".join(f"{name} ({style.summary})" for name, style in STYLES.items())
    + ". By default a story with the database, and otherwise a message.",
)
_language_option = click.option(
    "--language",
    metavar="CODE",
    default="en",
    help="; ".join(f"{x.code} ({x.name}{', rough' if x.rough else ''})" for x in LANGUAGES.values())
    + ".",
)


@click.command(short_help="Hide a secret in a story.")
@terminal.input_file
@_prompt_option
@_style_option
@_language_option
@click.option(
    "--begin", metavar="TEXT", help="Start with exactly these words, which carry nothing."
)
@click.option(
    "--profile",
    metavar="NAME",
    default="default",
    help=f"{_PROFILE_HELP}. For study: flc, vlc, or either with a threshold, as in vlc:1.5.",
)
@passphrases.option
@click.option(
    "--to",
    metavar="NAME",
    multiple=True,
    help="For this contact alone, with no database or key. Repeat it for a story each.",
)
@click.option("--room", metavar="ROOM", help="One story that everyone in this room can read.")
@click.option("--database", is_flag=True, help="Use the database and master key, as the bot does.")
@click.option(
    "--drafts",
    metavar="N",
    default=1,
    type=click.IntRange(1, 20),
    help="Print N texts to choose from. Each holds the whole secret.",
)
@click.option(
    "--no-name", is_flag=True, help="Don't send FILE's name, which costs about ten words."
)
def hide(
    file: BinaryIO,
    passphrase: bool,
    to: tuple[str, ...],
    room: str | None,
    database: bool,
    drafts: int,
    no_name: bool,
    **chosen: Any,
) -> None:
    """Hide the exact bytes of FILE or stdin, at most 8,192, and print the story.

    A long secret takes several stories, printed with two blank lines between them.
    """
    given = bool(to) + (room is not None) + passphrase + database
    if given > 1:
        raise click.UsageError("Give only one of --to, --room, --passphrase and --database.")
    settings = terminal.settings()
    if not given:
        passphrase, to, room = routes.choose(settings)
    elif not passphrase:
        passphrases.tell_if_unused(settings)
    secret = secret_bytes(terminal.read(file, MAX_SECRET_BYTES, "secret"))
    name = getattr(file, "name", None)
    is_named = (
        isinstance(name, str)
        and Path(name).is_file()
        and not (no_name or Path(name).is_relative_to("/dev"))
    )
    order = _Order(secret, Options(**chosen), name if is_named else None, drafts)
    if to:
        texts = _hide_for_contacts(settings, book_file.read(settings), to, order)
    elif room is not None:
        texts = _hide_in_room(settings, room, order)
    elif passphrase:
        texts = _hide_with_passphrase(settings, order)
    else:
        texts = _hide_with_row(settings, order)
    if len(texts) > drafts and len(to) < 2:
        terminal.tell(f"The secret took {len(texts)} stories. Its reader needs them all.")
    print_stories(texts)


def print_stories(texts: Sequence[str]) -> None:
    terminal.write(("\n\n\n".join(texts) + "\n").encode())


@dataclass(frozen=True, repr=False)
class _Order:
    secret: bytes
    options: Options
    name: str | None
    drafts: int

    def drafted(self, write: Callable[[Progress], Sequence[str]]) -> list[str]:
        texts: list[str] = []
        for _ in range(self.drafts):
            with terminal.progress("Writing") as report:
                stories = write(report)
            if len(stories) > 1 and self.drafts > 1:
                raise InvalidInput(
                    "This secret takes several stories, so no draft holds it. Leave out --drafts."
                )
            texts += stories
        return texts

    def written(self, shelf: Shelf, writer: str, recipient: Recipient) -> list[str]:
        recipient.check(self.options)
        with shelf.use(writer) as model:
            write = partial(
                stega_core.hide_for, model, recipient, self.secret, self.options, name=self.name
            )
            return self.drafted(lambda report: write(progress=report))


def _writer(shelf: Shelf, code: str, wanted: str | None = None) -> str:
    language = language_named(code)
    name = wanted if wanted and language.suits(shelf.fingerprint(wanted)) else None
    name = name or language.writer(shelf)
    if language.rough:
        terminal.tell(f"{language.name} is rough here. Read the text before you send it.")
    return name


def _hide_with_passphrase(settings: Settings, order: _Order) -> list[str]:
    from bot.settings import open_shelf

    shelf = open_shelf(settings)
    writer = _writer(shelf, order.options.language)
    return order.written(shelf, writer, Passphrase(passphrases.ask_new(settings)))


def _hide_in_room(settings: Settings, name: str, order: _Order) -> list[str]:
    from bot.settings import open_shelf

    room, shelf = book_file.read(settings).room_named(name), open_shelf(settings)
    order = replace(order, options=_in_language_of(room, order.options))
    return order.written(shelf, writer_of(shelf, room), RoomRecipient(room, today()))


def _was_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) != ParameterSource.DEFAULT


def _in_language_of(room: Room, options: Options) -> Options:
    if not _was_given("language"):
        return replace(options, language=room.language)
    if room.voice and options.spoken.code != room.language:
        raise click.UsageError("This room has its own voice, so it takes no other --language.")
    return options


def writer_of(shelf: Shelf, room: Room) -> str:
    if name := shelf.find(room.model):
        return name
    raise ModelUnavailable(
        f"This room's model is not here, and is not a pinned one. Its fingerprint begins "
        f"{room.model}. Ask its maker for it, and name it in STEGA_MORE_MODELS."
    )


def hide_for_contacts(
    settings: Settings, book: AddressBook, names: tuple[str, ...], secret: bytes
) -> list[str]:
    return _hide_for_contacts(settings, book, names, _Order(secret, Options(), None, 1))


def _hide_for_contacts(
    settings: Settings, book: AddressBook, names: tuple[str, ...], order: _Order
) -> list[str]:
    """Each name and model is found first, so that a mistake costs no writing."""
    from bot.settings import open_shelf

    shelf = open_shelf(settings)
    readers = [(book.label_of(book.name_of(name)), book.card_of(name)) for name in names]
    writers = [_writer_for(shelf, label, card, order.options.language) for label, card in readers]
    texts: list[str] = []
    for (label, card), writer in zip(readers, writers, strict=True):
        first = len(texts) + 1
        texts += order.written(shelf, writer, ContactRecipient(book.identity, card))
        if len(readers) > 1 and order.drafts > 1:
            terminal.tell(f"Drafts {first} to {len(texts)} are for {label}.")
        elif len(readers) > 1 and len(texts) > first:
            terminal.tell(f"Stories {first} to {len(texts)} are for {label}, who needs them all.")
        elif len(readers) > 1:
            terminal.tell(f"Story {first} is for {label}.")
    return texts


def _writer_for(shelf: Shelf, label: str, card: Card, code: str) -> str:
    """The model on their card, unless it can't write the language."""
    if not (theirs := shelf.find(card.model)):
        raise ModelUnavailable(
            f"{label}'s card asks for a model that is not here, whose fingerprint begins "
            f"{card.model}. Get it with `stega models download`, or ask for a card that names "
            "another."
        )
    if (writer := _writer(shelf, code, theirs)) != theirs:
        language = language_named(code).name
        terminal.tell(f"The model on {label}'s card writes no {language}. They need {writer}.")
    return writer


def _hide_with_row(settings: Settings, order: _Order) -> list[str]:
    from bot.service.deployment import open_deployment
    from bot.service.hide import at_once
    from bot.service.writing_key import check_writing_key
    from bot.values import Writing
    from bot.values.work import Hide

    chosen = asdict(order.options)
    work = Hide(secret=order.secret, style=Writing(kind=chosen.pop("style") or "story", **chosen))
    deployment = open_deployment(settings)
    lacking = check_writing_key(deployment)
    with deployment.shelf.use(_writer(deployment.shelf, order.options.language)):
        for mismatch in filter(None, [lacking, deployment.model_mismatch()]):
            logging.getLogger(__name__).warning("%s", mismatch)
        return order.drafted(lambda report: at_once(deployment, work, report).stories)


@click.command(short_help="Write a story that carries nothing.")
@_prompt_option
@_style_option
@_language_option
@click.option(
    "--route",
    type=click.Choice(["database", "passphrase", "contact"]),
    default="database",
    help="Whose texts it is to be like.",
)
@click.option("--room", metavar="ROOM", help="Like this room's texts, in its voice.")
def story(route: str, room: str | None, **chosen: Any) -> None:
    """Print a decoy: a text that is written as any other is, and carries nothing."""
    from bot.settings import open_shelf

    if room is not None and _was_given("route"):
        raise click.UsageError("Give only one of --route and --room.")
    settings, options = terminal.settings(), Options(**chosen)
    shelf = open_shelf(settings)
    if room is None:
        writer, write = _writer(shelf, options.language), partial(cover.cover_story, route=route)
    else:
        like = book_file.read(settings).room_named(room)
        options = _in_language_of(like, options)
        writer, write = writer_of(shelf, like), partial(cover.room_decoy, room=like)
    with shelf.use(writer) as model, terminal.progress("Writing") as report:
        print_stories([write(model, progress=report, **asdict(options))])


COMMANDS = (hide, story)

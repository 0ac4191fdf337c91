"""`stega hide` and `stega story`."""

from __future__ import annotations

import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, BinaryIO

import click

import stega_core
from bot.cli import passphrases, routes, terminal
from bot.cli.contacts import address_book
from stega_core import (
    LANGUAGES,
    MAX_SECRET_BYTES,
    PROFILES,
    STYLES,
    Card,
    ContactRecipient,
    Options,
    Passphrase,
    Recipient,
    language_named,
)
from stega_core.errors import ModelUnavailable
from stega_core.limits import secret_bytes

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
    default="story",
    help="; ".join(f"{name} ({style.summary})" for name, style in STYLES.items()) + ".",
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
@click.option("--database", is_flag=True, help="Use the database and master key, as the bot does.")
def hide(
    file: BinaryIO, passphrase: bool, to: tuple[str, ...], database: bool, **chosen: Any
) -> None:
    """Hide the exact bytes of FILE or stdin, at most 8,192, and print the story.

    A long secret takes several stories, printed with two blank lines between them.
    """
    if bool(to) + passphrase + database > 1:
        raise click.UsageError("Give only one of --to, --passphrase and --database.")
    settings = terminal.settings()
    if not (to or passphrase or database):
        passphrase, to = routes.choose(settings)
    elif not passphrase:
        passphrases.tell_if_unused(settings)
    secret, options = (
        secret_bytes(terminal.read(file, MAX_SECRET_BYTES, "secret")),
        Options(**chosen),
    )
    if to:
        texts = _hide_for_contacts(settings, to, secret, options)
    elif passphrase:
        texts = _hide_with_passphrase(settings, secret, options)
    else:
        texts = _hide_with_row(settings, secret, options)
    if len(texts) > 1 and len(to) < 2:
        terminal.tell(f"The secret took {len(texts)} stories. Its reader needs them all.")
    terminal.write(("\n\n\n".join(texts) + "\n").encode())


def _writer(shelf: Shelf, code: str, wanted: str | None = None) -> str:
    language = language_named(code)
    name = wanted if wanted and language.suits(shelf.fingerprint(wanted)) else None
    name = name or language.writer(shelf)
    if language.rough:
        terminal.tell(f"{language.name} is rough here. Read the text before you send it.")
    return name


def _write(
    shelf: Shelf, name: str, recipient: Recipient, secret: bytes, options: Options
) -> list[str]:
    recipient.check(options)
    with shelf.use(name) as model, terminal.progress("Writing") as report:
        return stega_core.hide_for(model, recipient, secret, options, progress=report)


def _hide_with_passphrase(settings: Settings, secret: bytes, options: Options) -> list[str]:
    from bot.settings import open_shelf

    shelf = open_shelf(settings)
    writer = _writer(shelf, options.language)
    return _write(shelf, writer, Passphrase(passphrases.ask_new(settings)), secret, options)


def _hide_for_contacts(
    settings: Settings, names: tuple[str, ...], secret: bytes, options: Options
) -> list[str]:
    """Each name and model is found first, so that a mistake costs no writing."""
    from bot.settings import open_shelf

    book, shelf = address_book(settings), open_shelf(settings)
    readers = [(book.label_of(book.name_of(name)), book.card_of(name)) for name in names]
    writers = [_writer_for(shelf, label, card, options.language) for label, card in readers]
    texts: list[str] = []
    for (label, card), writer in zip(readers, writers, strict=True):
        first = len(texts) + 1
        texts += _write(shelf, writer, ContactRecipient(book.identity, card), secret, options)
        if len(readers) > 1 and len(texts) > first:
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


def _hide_with_row(settings: Settings, secret: bytes, options: Options) -> list[str]:
    from bot.service.deployment import open_deployment
    from bot.service.hide import at_once
    from bot.service.writing_key import check_writing_key
    from bot.values import Writing
    from bot.values.work import Hide

    chosen = asdict(options)
    work = Hide(secret=secret, style=Writing(kind=chosen.pop("style"), **chosen))
    deployment = open_deployment(settings)
    lacking = check_writing_key(deployment)
    with deployment.shelf.use(_writer(deployment.shelf, options.language)):
        for mismatch in filter(None, [lacking, deployment.model_mismatch()]):
            logging.getLogger(__name__).warning("%s", mismatch)
        with terminal.progress("Writing") as report:
            return list(at_once(deployment, work, report).stories)


@click.command(short_help="Write a story that carries nothing.")
@_prompt_option
@_style_option
@_language_option
def story(**options: Any) -> None:
    """Print a decoy: a text that is written as any other is, and carries nothing."""
    from bot.settings import open_shelf

    settings = terminal.settings()
    language = Options(**options).language
    shelf = open_shelf(settings)
    with shelf.use(_writer(shelf, language)) as model, terminal.progress("Writing") as report:
        text = stega_core.cover_story(model, progress=report, **options)
    terminal.write(f"{text}\n".encode())


COMMANDS = (hide, story)

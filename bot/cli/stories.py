"""`stega hide` and `stega reveal`."""

from __future__ import annotations

import getpass
import logging
import warnings
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import click

import stega_core
from bot.cli import terminal
from bot.errors import SettingsError
from stega_core import MAX_SECRET_BYTES, MAX_TEXT_CHARS, PROFILES, STYLES
from stega_core.errors import InvalidInput, NoStory, TextTooLarge
from stega_core.keys import passphrase_bytes
from stega_core.passphrase import check_profile

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.values.work import Hide

_PROFILE_HELP = "; ".join(f"{name} ({profile.summary})" for name, profile in PROFILES.items())
_passphrase_option = click.option(
    "--passphrase",
    is_flag=True,
    help="Use a passphrase, from STEGA_PASSPHRASE or the terminal, and no database or key.",
)


_prompt_option = click.option(
    "--prompt", metavar="TEXT", help="What the story is about. By default, a new idea."
)
_style_option = click.option(
    "--style",
    metavar="NAME",
    default="story",
    help="; ".join(f"{name} ({style.summary})" for name, style in STYLES.items()) + ".",
)


@click.command(short_help="Hide a secret in a story.")
@terminal.input_file
@_prompt_option
@_style_option
@click.option(
    "--begin", metavar="TEXT", help="Start with exactly these words, which carry nothing."
)
@click.option(
    "--profile",
    metavar="NAME",
    default="default",
    help=f"{_PROFILE_HELP}. For study: flc, vlc, or either with a threshold, as in vlc:1.5.",
)
@click.option(
    "--format", "version", type=int, metavar="N", help="1 is for a reader who hasn't upgraded."
)
@_passphrase_option
def hide(
    file: BinaryIO,
    prompt: str | None,
    style: str,
    begin: str | None,
    profile: str,
    version: int | None,
    passphrase: bool,
) -> None:
    """Hide the exact bytes of FILE or stdin, at most 8,192, and print the story.

    A long secret takes several stories, printed with two blank lines between them.
    """
    from bot.settings import open_model
    from bot.values import Style
    from bot.values.work import Hide

    settings = terminal.settings()
    version = settings.format if version is None else version
    secret = terminal.read(file, MAX_SECRET_BYTES, "secret")
    options: dict[str, Any] = {
        "prompt": prompt,
        "profile": profile,
        "style": style,
        "begin": begin,
        "version": version,
    }
    stega_core.check_request(secret, **options)
    if passphrase:
        check_profile(profile)
        phrase, model = _new_passphrase(settings), open_model(settings)
        with terminal.progress("Writing") as report:
            texts = stega_core.hide_with_passphrase(
                model, phrase, secret, progress=report, **options
            )
    else:
        if settings.passphrase:
            terminal.tell("STEGA_PASSPHRASE is set, but only --passphrase uses it.")
        texts = _hide_with_row(
            settings,
            Hide(
                secret=secret,
                style=Style(prompt=prompt, profile=profile, kind=style, begin=begin),
                version=version,
            ),
        )
    if len(texts) > 1:
        terminal.tell(f"The secret took {len(texts)} stories. Its reader needs them all.")
    terminal.write(("\n\n\n".join(texts) + "\n").encode())


def _hide_with_row(settings: Settings, work: Hide) -> list[str]:
    from bot.service.deployment import open_deployment
    from bot.service.hide import at_once
    from bot.settings import open_model

    deployment, model = open_deployment(settings), open_model(settings)
    for mismatch in filter(None, [deployment.key_mismatch(), deployment.model_mismatch(model)]):
        logging.getLogger(__name__).warning("%s", mismatch)
    with terminal.progress("Writing") as report:
        return list(at_once(deployment, model, work, report).stories)


@click.command(short_help="Read the secret in a story.")
@terminal.input_file
@_passphrase_option
def reveal(file: BinaryIO, passphrase: bool) -> None:
    """Read the story in FILE or stdin, as UTF-8, and print the secret's exact bytes.

    Give all the stories of a long secret, in any order.
    """
    from bot.settings import open_model

    settings = terminal.settings()
    data = terminal.read(file, MAX_TEXT_CHARS, "story")
    if len(data) > MAX_TEXT_CHARS:
        raise TextTooLarge(f"The text is over {MAX_TEXT_CHARS:,} bytes. Give only the stories.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError:
        raise InvalidInput("The story is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InvalidInput("The story is not UTF-8 text. Save it as UTF-8.")
    if not text.strip():
        raise InvalidInput("The text is empty. Give a story.")
    if passphrase:
        phrase = _passphrase(settings)
        opened = stega_core.open_with_passphrase(open_model(settings), phrase, text)
        terminal.write(opened.secret)
        mended = opened.mended
    else:
        from bot.service.deployment import open_deployment
        from bot.service.reveal import at_once

        model, ask = partial(open_model, settings), partial(_passphrase, settings)
        try:
            mended = at_once(open_deployment(settings), text, model, ask, terminal.write)
        except NoStory as error:
            raise NoStory(f"{error} If it was hidden with --passphrase, add that.") from None
    if mended:
        terminal.tell("The copy was damaged, and has been mended. The secret is exact.")


@click.command(short_help="Write a story that carries nothing.")
@_prompt_option
@_style_option
def story(prompt: str | None, style: str) -> None:
    """Print a decoy: a text that is written as any other is, and carries nothing."""
    from bot.settings import open_model

    settings = terminal.settings()
    options: dict[str, Any] = {"prompt": prompt, "style": style, "version": settings.format}
    stega_core.check_request(b"nothing", **options)
    model = open_model(settings)
    with terminal.progress("Writing") as report:
        text = stega_core.cover_story(model, progress=report, **options)
    terminal.write(f"{text}\n".encode())


def _new_passphrase(settings: Settings) -> str:
    phrase = _passphrase(settings, confirm=True)
    if stega_core.is_easily_guessed(phrase):
        terminal.tell(
            "That passphrase is easily guessed, and anyone who has the story can try. "
            "`stega keygen --passphrase` makes a good one."
        )
    return phrase


def _passphrase(settings: Settings, *, confirm: bool = False) -> str:
    if settings.passphrase:
        phrase = settings.passphrase.get_secret_value()
    else:
        with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
            try:
                phrase = getpass.getpass("Passphrase: ")
                if confirm and phrase != getpass.getpass("Once more: "):
                    raise InvalidInput("The passphrases differ. Nothing was hidden.")
            except getpass.GetPassWarning:
                raise SettingsError(
                    "A passphrase is needed, and there is no terminal to ask at. "
                    "Set STEGA_PASSPHRASE."
                ) from None
    passphrase_bytes(phrase)
    return phrase


COMMANDS = (hide, reveal, story)

"""Takes a passphrase from a setting or the terminal. It is never an argument."""

from __future__ import annotations

import getpass
import sys
import warnings
from typing import TYPE_CHECKING

import click

from bot.cli import terminal
from bot.errors import SettingsError
from stega_core import generate_passphrase, is_easily_guessed
from stega_core.errors import InvalidInput
from stega_core.keys.passphrase import passphrase_bytes

if TYPE_CHECKING:
    from bot.settings import Settings

option = click.option(
    "--passphrase",
    is_flag=True,
    help="Use a passphrase, from STEGA_PASSPHRASE or the terminal, and no database or key.",
)


def ask(settings: Settings, setting: str = "passphrase", *, label: str = "Passphrase") -> str:
    """For reading, so it takes any."""
    given = getattr(settings, setting)
    phrase: str = given.get_secret_value() if given else _typed(label, setting)
    passphrase_bytes(phrase)
    return phrase


def ask_new(settings: Settings, setting: str = "passphrase", *, guards: str = "story") -> str:
    """For writing, so it takes none that is easily guessed."""
    is_set = bool(getattr(settings, setting))
    why = f"is easily guessed, and anyone who has the {guards} can try."
    while is_easily_guessed(phrase := ask(settings, setting, label="New passphrase")):
        # Only a person is shown one: a script's errors end up in logs.
        offer = "`stega keygen --passphrase` makes a good one."
        if sys.stderr.isatty():
            offer = f"Here is a good one, made at random: {generate_passphrase()}"
        if is_set:
            raise SettingsError(f"STEGA_{setting.upper()} {why} Nothing was done. {offer}")
        terminal.tell(f"That passphrase {why} {offer}")
    if not is_set and phrase != _typed("Once more", setting):
        raise InvalidInput("The passphrases differ. Nothing was done.")
    return phrase


def tell_if_unused(settings: Settings) -> None:
    """For a command that takes --passphrase, and was not given it."""
    if settings.passphrase:
        terminal.tell("STEGA_PASSPHRASE is set, but only --passphrase uses it.")


def _typed(label: str, setting: str) -> str:
    with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
        try:
            return getpass.getpass(f"{label}: ")
        except getpass.GetPassWarning:
            raise SettingsError(
                "A passphrase is needed, and there is no terminal to ask at. "
                f"Set STEGA_{setting.upper()}."
            ) from None

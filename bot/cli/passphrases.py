"""Takes a passphrase from a setting or the terminal. It is never an argument."""

from __future__ import annotations

import getpass
import warnings
from typing import TYPE_CHECKING

import click

from bot.cli import terminal
from bot.errors import SettingsError
from stega_core import is_easily_guessed
from stega_core.errors import InvalidInput
from stega_core.keys import passphrase_bytes

if TYPE_CHECKING:
    from bot.settings import Settings

option = click.option(
    "--passphrase",
    is_flag=True,
    help="Use a passphrase, from STEGA_PASSPHRASE or the terminal, and no database or key.",
)


def ask(settings: Settings, setting: str = "passphrase", *, confirm: bool = False) -> str:
    if given := getattr(settings, setting):
        phrase: str = given.get_secret_value()
    else:
        with warnings.catch_warnings(action="error", category=getpass.GetPassWarning):
            try:
                phrase = getpass.getpass(f"{setting.replace('_', ' ').capitalize()}: ")
                if confirm and phrase != getpass.getpass("Once more: "):
                    raise InvalidInput("The passphrases differ. Nothing was done.")
            except getpass.GetPassWarning:
                raise SettingsError(
                    "A passphrase is needed, and there is no terminal to ask at. "
                    f"Set STEGA_{setting.upper()}."
                ) from None
    passphrase_bytes(phrase)
    return phrase


def ask_new(settings: Settings, setting: str = "passphrase", *, guards: str = "story") -> str:
    phrase = ask(settings, setting, confirm=True)
    if is_easily_guessed(phrase):
        terminal.tell(
            f"That passphrase is easily guessed, and anyone who has the {guards} can try. "
            "`stega keygen --passphrase` makes a good one."
        )
    return phrase

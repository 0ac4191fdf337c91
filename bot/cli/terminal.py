"""The command line's input, output and progress. Only a command's result goes to stdout."""

import codecs
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import IO, TYPE_CHECKING, Any, BinaryIO

import click

from bot.errors import SettingsError
from stega_core import MAX_TEXT_CHARS
from stega_core.errors import InvalidInput, TextTooLarge

if TYPE_CHECKING:
    from bot.settings import Settings

_NOT_AN_ARGUMENT = "Give one file, or use stdin: the text itself is never an argument."


def _open(context: click.Context, _: object, names: tuple[str, ...]) -> IO[Any]:
    """Unlike click's errors, these don't repeat the argument, which may be the secret."""
    if len(names) > 1:
        raise click.BadParameter(_NOT_AN_ARGUMENT)
    try:
        return context.with_resource(click.open_file(names[0] if names else "-", "rb"))
    except OSError as error:
        raise click.BadParameter(f"{error.strerror}. {_NOT_AN_ARGUMENT}") from None


input_file = click.argument("file", nargs=-1, metavar="[FILE]", callback=_open)


def settings() -> "Settings":
    from bot.settings import load_settings

    return load_settings()


def read(file: BinaryIO, limit: int, what: str) -> bytes:
    """At most one byte more than the limit, so that a huge input is never held."""
    if file.isatty():
        tell(f"Type or paste the {what}, then press Ctrl-D on a new line.")
    return file.read(limit + 1)


def read_text(file: BinaryIO, what: str = "story") -> str:
    data = read(file, MAX_TEXT_CHARS, what)
    if len(data) > MAX_TEXT_CHARS:
        raise TextTooLarge(f"The text is over {MAX_TEXT_CHARS:,} bytes. Give only the stories.")
    if b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InvalidInput(
            f"The {what} is not UTF-8 text, and looks like UTF-16. Save it as UTF-8."
        )
    try:
        text = data.decode("utf-8-sig")
    except UnicodeError:
        raise InvalidInput(f"The {what} is not UTF-8 text. Save it as UTF-8.") from None
    if not text.strip():
        raise InvalidInput(f"The text is empty. Give the {what}.")
    return text


def write(data: bytes) -> None:
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.write(data)
    if sys.stdout.isatty() and not data.endswith(b"\n"):
        tell("")


def tell(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and one line elsewhere."""
    with click.progressbar(length=1000, label=label, show_eta=False, file=sys.stderr) as bar:
        yield lambda share: bar.update(round(1000 * share) - bar.pos)


def tell_a_person(text: str) -> None:
    """For what a script has no use for."""
    if sys.stderr.isatty():
        tell(text)


def answer_to(question: str) -> str | None:
    """None if nobody is there. It is read from the terminal, as stdin may hold the secret."""
    if not sys.stderr.isatty():
        return None
    try:
        with open("/dev/tty", errors="replace") as keyboard:
            click.echo(f"{question} ", err=True, nl=False)
            line = keyboard.readline()
    except OSError:
        return None
    if not line:
        raise click.Abort
    return line.strip()


def require_extra(name: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise SettingsError(f"This needs the `{name}` extra: install stega-bot[{name}].")

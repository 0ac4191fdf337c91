"""The command line's input, output and progress. Only a command's result goes to stdout."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import BinaryIO

import click

from bot.errors import SettingsError

input_file = click.argument("file", type=click.File("rb"), default="-")


def read(file: BinaryIO, limit: int, what: str) -> bytes:
    """At most one byte more than the limit, so that a huge input is never held."""
    if file.isatty():
        tell(f"Type or paste the {what}, then press Ctrl-D on a new line.")
    return file.read(limit + 1)


def write(data: bytes) -> None:
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.write(data)


def tell(message: str) -> None:
    click.echo(message, err=True)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and one line elsewhere."""
    with click.progressbar(length=1000, label=label, file=sys.stderr) as bar:
        yield lambda share: bar.update(round(1000 * share) - bar.pos)


def require_extra(name: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise SettingsError(f"This needs the `{name}` extra: install stega-bot[{name}].")

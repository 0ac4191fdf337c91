"""Finds the secrets that the settings file doesn't give as they are written in it."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from dotenv.parser import parse_stream

_ELSEWHERE = "Give it in the environment instead."


def misread(path: Path, names: Collection[str]) -> Iterator[str]:
    """A warning for each, which names the cause and never the value."""
    if not path.is_file():
        return
    overridden = {name.upper() for name, value in os.environ.items() if value}
    with path.open(encoding="utf-8-sig") as file:
        for line in parse_stream(file):
            name = (line.key or "").upper()
            if name not in names or name in overridden or line.value is None:
                continue
            written = line.original.string.partition("=")[2].strip()
            quoted = written.startswith(("'", '"'))
            if "${" in line.value:
                yield f"{name} in {path} has ${{...}}, which is read as a variable. {_ELSEWHERE}"
            if not quoted and written != line.value:
                yield (
                    f"{name} in {path} is cut at a #, which starts a comment. If that is part of "
                    "it, put the whole value in quotation marks."
                )
            elif quoted and not written.startswith(f"{written[0]}{line.value}{written[0]}"):
                yield f"{name} in {path} has a backslash, which is read as an escape. {_ELSEWHERE}"

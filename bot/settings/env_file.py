"""Reads and writes `.env`. Each line takes effect as its writer meant, or is refused by its number.

No message quotes the file, since any part of a line may be a secret.
"""

import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from io import StringIO
from pathlib import Path

from dotenv.parser import parse_stream
from dotenv.variables import Variable, parse_variables

from bot.errors import SettingsError
from stega_core.files import replacing

ENV_FILE = Path(".env")

_BLANK_LETTERS = "\u034f\u115f\u1160\u2800\u3164\uffa0\ufe0e\ufe0f"
_NEVER_HOLD_A_HASH = ("STEGA_BOT_TOKEN", "STEGA_MASTER_KEY", "STEGA_OLD_KEYS")
_ELSEWHERE = "Give it in the environment instead."


@dataclass(frozen=True, repr=False)
class _Line:
    number: int
    original: str
    key: str | None
    """Without invisible characters. None for a comment."""
    value: str | None
    """None unless the line is NAME=value."""
    written: str
    """All that follows the equals sign."""

    @property
    def name(self) -> str | None:
        return self.key and self.key.upper()

    def fault(self, cause: str) -> SettingsError:
        return SettingsError(f"Line {self.number} of {ENV_FILE} {cause}")


def _is_invisible(character: str) -> bool:
    unprinted = unicodedata.category(character) in ("Cf", "Cc") and not character.isspace()
    return unprinted or character in _BLANK_LETTERS


def trim(text: str) -> str:
    """Without the spaces and invisible characters at its ends, which pasting brings along."""
    return text.strip("".join(c for c in set(text) if c.isspace() or _is_invisible(c)))


def _visible(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", text) if not _is_invisible(c))


def _lines() -> Iterator[_Line]:
    if ENV_FILE.is_dir() or not os.path.lexists(ENV_FILE):  # A folder is a virtual environment.
        return
    try:
        text = ENV_FILE.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"{ENV_FILE} can't be read: {error.strerror}.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise SettingsError(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8.")
    for statement in parse_stream(StringIO("".join(f"{line}\n" for line in text.splitlines()))):
        original, number = statement.original
        number += original.removesuffix(original.lstrip()).count("\n")
        head, equals, written = original.partition("=")
        head = _visible(head)
        # Stories were written under a passphrase as it stands, so nothing is taken from one.
        written = written.rstrip() if "PASSPHRASE" in head.upper() else _trim_value(written)
        clean = next(parse_stream(StringIO(f"{head}{equals}{written}\n")))
        key = "" if clean.error else clean.key
        yield _Line(number, original, key, clean.value, written.strip())


def _trim_value(written: str) -> str:
    """A space before a # stays, since it is what makes that a comment."""
    trimmed = trim(written)
    return f" {trimmed}" if written[:1].isspace() else trimmed


def nearest(name: str, known: Collection[str], likeness: float) -> str | None:
    return next(iter(get_close_matches(name, known, n=1, cutoff=likeness)), None)


def check_environment(known: Collection[str]) -> None:
    """Refuses only a near miss, since a container's host adds STEGA_ variables of its own."""
    for name in os.environ:
        meant = nearest(seen := _visible(name).upper(), known, 0.88)
        if name.upper() not in known and meant and (meant == seen or meant.startswith("STEGA_")):
            raise SettingsError(
                f"The environment has a variable that is nearly {meant}, but is misspelt or has "
                "an invisible character. Type its name again."
            )


def read(known: Collection[str], secret: Collection[str]) -> dict[str, str]:
    """The known variables that the file gives, and the environment doesn't."""
    lines = [line for line in _lines() if line.name is not None]
    _check_names(lines, known)
    overridden = {name.upper() for name, value in os.environ.items() if value}
    found: dict[str, str] = {}
    variables = dict(os.environ)
    for line in lines:
        if not line.key or line.value is None:
            continue
        atoms = list(parse_variables(line.value))
        value = "".join(atom.resolve(variables) for atom in atoms)
        if (name := line.key.upper()) in known and name not in overridden:
            _check_value(line, variables, is_secret=name in secret)
            if value and found.setdefault(name, value) != value:
                raise line.fault(f"gives {name} a second value. Remove one of the two.")
        variables[line.key] = value
    return found


def ignored(known: Collection[str]) -> list[int]:
    """The numbers of the lines that are left to other programs."""
    return [line.number for line in _lines() if line.name is not None and line.name not in known]


def _check_names(lines: list[_Line], known: Collection[str]) -> None:
    """Other programs keep a `.env` too. One that is plainly theirs may hold anything."""
    names = {line.name for line in lines}
    doubts, has_others = [], False
    for line in lines:
        name = line.name or ""
        if line.value is None:
            fault = line.fault("is not NAME=value. A comment starts with #.")
            if nearest(_visible(line.original).upper().strip()[:5], ["STEGA"], 0.8):
                raise fault
            doubts.append(fault)
        elif name in known:
            continue
        elif "STEGA" in name or nearest(name, known, 0.85):
            raise line.fault(f"names no setting. The nearest is {nearest(name, known, 0)}.")
        elif "PROX" in name:
            doubts.append(line.fault("names no setting. For a proxy, use ALL_PROXY."))
        elif f"STEGA_{name}" in known and f"STEGA_{name}" not in names:
            doubts.append(line.fault(f"names no setting. The nearest is STEGA_{name}."))
        elif not re.fullmatch(r"[\w.]+", name, re.ASCII):
            doubts.append(line.fault("has a name that is not in Latin letters. Type it again."))
        else:
            has_others = True
    if doubts and (names.intersection(known) or not has_others):
        raise doubts[0]


def _check_value(line: _Line, variables: Mapping[str, str], *, is_secret: bool) -> None:
    name, value, written = line.name or "", line.value or "", line.written
    if re.search(r"(STEGA_\w+|_PROXY)=", value, re.IGNORECASE):
        raise line.fault("has two settings. Give each a line of its own.")
    atoms = list(parse_variables(value))
    for atom in atoms:
        if not isinstance(atom, Variable):
            continue
        if name.endswith("PASSPHRASE") and len(atoms) > 1:
            raise line.fault(f"has ${{...}} in {name}, which is read as a variable. {_ELSEWHERE}")
        if atom.name not in variables and atom.default is None:
            raise line.fault(
                f"has ${{...}} in {name}, which is read as a variable, and that one is not set."
            )
    if not is_secret:
        return
    if trim(written).startswith(("'", '"')):
        if _is_invisible(written[0]):
            raise line.fault("has an invisible character before its quotation mark. Type it again.")
        if not written.startswith(f"{written[0]}{value}{written[0]}"):
            raise line.fault(f"has a backslash in {name}, which is read as an escape. {_ELSEWHERE}")
    elif written != value and name not in _NEVER_HOLD_A_HASH:
        raise line.fault(
            f"has {name} cut at a #, which starts a comment. Put the value in quotation marks."
        )


def holds(name: str, value: str) -> bool:
    return any(line.name == name and line.value == value for line in _lines())


def write(name: str, value: str) -> None:
    """Replaces the file in one step. The value must need no quotation marks."""
    kept = "".join(line.original for line in _lines() if line.name != name)
    path = ENV_FILE.resolve()
    with replacing(path, path.stat().st_mode & 0o777 if path.exists() else 0o600) as draft:
        draft.write_text(f"{kept}{name}={value}\n", encoding="utf-8")

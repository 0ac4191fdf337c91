"""Speaks each user's language, from the gettext catalogues in `locales`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel import Locale
from babel.dates import format_date, format_timedelta
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

FOLDER = Path(__file__).parent / "locales"
LOCALES = ("en", *sorted(path.stem for path in FOLDER.glob("*.po")))

_current = ContextVar("locale", default="en")
_COMMAND = re.compile(r"(?<![\w/])/[a-z]+")


def supported(code: str | None) -> str | None:
    """The catalogue for a tag such as pt-BR. None stands for English."""
    language = (code or "").lower().partition("-")[0]
    return language if language in LOCALES[1:] else None


def speak(code: str | None) -> None:
    """From here on, in this task and those that it starts."""
    _current.set(supported(code) or "en")


@contextmanager
def speaking(code: str | None) -> Iterator[None]:
    before = _current.get()
    speak(code)
    try:
        yield
    finally:
        speak(before)


def current() -> Locale:
    return _locale(_current.get())


_locale = cache(Locale)


@cache
def _catalogue(code: str) -> NullTranslations:
    if code == "en":
        return NullTranslations()
    with (FOLDER / f"{code}.po").open("rb") as source:
        write_mo(compiled := BytesIO(), read_po(source))
    return GNUTranslations(BytesIO(compiled.getvalue()))


def _fill(template: str, values: dict[str, object]) -> str:
    """In right-to-left text, commands and names are isolated, or their ends would swap."""
    if current().text_direction == "rtl":
        template = "\u200f" + _COMMAND.sub("\u2066\\g<0>\u2069", template)
        values = {k: f"\u2068{v}\u2069" if isinstance(v, str) else v for k, v in values.items()}
    return template.format(**values) if values else template


def _(message: str, /, **values: object) -> str:
    return _fill(_catalogue(_current.get()).gettext(message), values)


def ngettext(one: str, many: str, count: int, /, **values: object) -> str:
    template = _catalogue(_current.get()).ngettext(one, many, count)
    return _fill(template, values | {"count": count})


@dataclass(frozen=True)
class Words:
    """A message that is translated when it is called."""

    english: str

    def __call__(self, **values: object) -> str:
        return _(self.english, **values)

    def __str__(self) -> str:
        return self()


def listed(commands: Mapping[str, Words]) -> list[tuple[str, str]]:
    return [(name, words()) for name, words in commands.items()]


def when(moment: float) -> str:
    at = datetime.fromtimestamp(moment, UTC)
    day = format_date(at, "dd MMM y" if current().language == "en" else "medium", current())
    return f"{day}, {at:%H:%M} UTC"


def duration(seconds: float) -> str:
    """Roughly, in one unit."""
    return format_timedelta(round(seconds), locale=current())

"""The page's gettext catalogues. `python -m bot.web.words` brings them up to its sources."""

from gettext import c2py
from pathlib import Path
from typing import Any

from babel import Locale
from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from bot.web import SOURCES

CATALOGUES = sorted(SOURCES.glob("locales/*.po"))


def template() -> Catalog:
    """The messages that the sources pass to `t` and `tn`."""
    catalog = Catalog()
    for path in sorted(SOURCES.glob("src/app/**/*.ts*")):
        calls, options = {"t": None, "tn": (1, 2)}, {"parse_template_string": True}
        for _, text, _, _ in extract_from_file("javascript", path, calls, options=options):
            catalog.add(text)
    return catalog


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, path.stem, abort_invalid=True)


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """Of a message's id or translation, which has several if it counts something."""
    return [text] if isinstance(text, str) else list(text or ())


def _is_ready(message: Message) -> bool:
    return bool(message.id) and not message.fuzzy and all(forms(message.string))


def _compiled(code: str, catalog: Catalog) -> dict[str, Any]:
    locale = Locale.parse(code)
    return {
        "name": (locale.display_name or code).capitalize(),
        "direction": locale.text_direction,
        "plurals": list(map(c2py(catalog.plural_expr), range(200))),
        "messages": {forms(m.id)[0]: forms(m.string) for m in catalog if _is_ready(m)},
    }


def catalogues() -> dict[str, Any]:
    """As the page reads them."""
    found = {"en": Catalog("en")} | {path.stem: read(path) for path in CATALOGUES}
    return {code: _compiled(code, catalog) for code, catalog in found.items()}


def update() -> None:
    for path in CATALOGUES:
        catalog = read(path)
        catalog.update(template(), no_fuzzy_matching=True, update_creation_date=False)
        with path.open("wb") as file:
            write_po(file, catalog, width=100, no_location=True, ignore_obsolete=True)


if __name__ == "__main__":
    update()

"""Every message that a chat can show. `python -m tests.catalogues` updates the catalogues."""

import ast

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

import bot.voice.errors  # noqa: F401
from bot.chat.ui import locale, outcomes
from stega_core import PROFILES, STYLES

_SHARED = ("stega_core.errors", "bot.errors", "bot.voice.errors")
_NOT_IN_A_CHAT = """InvalidCard InvalidName InvalidIdentity UnknownContact ContactConflict
    InvalidAddressBook NotFromContact InvalidKey InvalidRow InvalidSecret InvalidPassphrase
    InvalidRoom InvalidInvitation InvalidVoice WrongClock NotInRoom KeyNeeded MissingKey
    NewerDatabase OlderDatabase UnsignedDatabase"""


def _marked(path):
    """Babel's own extractor misses a call that is deep inside another's arguments."""
    calls = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if getattr(call.func, "id", "") in ("_", "Words", "ngettext"):
            forms = tuple(arg.value for arg in call.args if isinstance(arg, ast.Constant))
            yield from [forms] if forms[1:] else forms


def template():
    catalogue = Catalog()
    for path in sorted(locale.FOLDER.parent.glob("*.py")):
        for message in _marked(path):
            catalogue.add(message, locations=[(path.name, None)])
    for kind in outcomes.error_kinds():
        is_shared = kind.__module__.startswith(_SHARED)  # Others are known only once imported.
        if is_shared and kind.__name__ not in _NOT_IN_A_CHAT.split():
            for message in (kind.message, *kind.causes.values()):
                catalogue.add(message, locations=[("errors", None)])
    for choice in (*PROFILES.values(), *STYLES.values()):
        for message in (choice.name, choice.summary):
            catalogue.add(message, locations=[("choices", None)])
    return catalogue


def read(code):
    with (locale.FOLDER / f"{code}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


if __name__ == "__main__":
    for code in locale.LOCALES[1:]:
        (catalogue := read(code)).update(
            template(), no_fuzzy_matching=True, update_creation_date=False
        )
        with (locale.FOLDER / f"{code}.po").open("wb") as file:
            write_po(file, catalogue, width=100, no_location=True, ignore_obsolete=True)
        print(code, "lacks", sum(not any(m.string or ()) for m in catalogue))

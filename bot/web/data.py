"""The tables and lists that the page takes from stega_core. `web/src/built.d.ts` has the types."""

import re
from dataclasses import asdict
from types import ModuleType
from typing import Any

from mnemonic import Mnemonic

from stega_core import hiding, limits, packing
from stega_core.formats import FORMATS
from stega_core.formats.v2 import context, endings, pen, prompts, remarks
from stega_core.keys import address_book
from stega_core.keys.address_book import cards, exports
from stega_core.story import characters, profiles
from stega_core.story.languages import LANGUAGES, Language

_WORD = r"[\p{L}\p{N}_]"
_ESCAPES = {
    r"\w": _WORD,
    r"\W": r"[^\p{L}\p{N}_]",
    r"\b": f"(?:(?<!{_WORD})(?={_WORD})|(?<={_WORD})(?!{_WORD}))",
}
"""JavaScript's own know only ASCII."""


def _pattern(expression: re.Pattern[str]) -> str:
    """For the `u` flag. Part of a character is a surrogate here, and U+FFFD in the page."""
    source = expression.pattern.replace("\udc80-\udcff", "\ufffd")
    return re.sub(r"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), source)


def _taken(module: ModuleType, names: str) -> dict[str, Any]:
    """A name may be private to its module."""
    found = vars(module)
    values = {name: found[name if name in found else f"_{name}"] for name in names.split()}
    return {name: _plain(value) for name, value in values.items()}


def _plain(value: object) -> object:
    if isinstance(value, profiles.Profile):
        return asdict(value) | {"coder": type(value.coder).__name__}
    return _pattern(value) if isinstance(value, re.Pattern) else value


def _language(language: Language) -> dict[str, Any]:
    fixed = context.TALE, context.NOTE, context.ABROAD
    return {
        "native_name": language.native_name,
        "rough": language.rough,
        "model": language.models[0],
        "strays": _plain(language.strays),
        "space": language.space,
        "styles": {
            name: asdict(style)
            | {"continuation": next(p for p in fixed if context.suits(p, style, language))}
            for name, style in language.styles.items()
        },
    }


def shared_data() -> dict[str, Any]:
    return {
        "limits": _taken(limits, "MAX_SECRET_BYTES MAX_BEGIN_CHARS MAX_TEXT_CHARS")
        | _taken(limits, "MAX_STORY_CHARS MAX_STORY_TOKENS")
        | _taken(address_book, "MAX_CONTACTS MAX_NAME_CHARS")
        | _taken(exports, "MAX_BOOK_BYTES")
        | _taken(cards, "MAX_CARD_CHARS")
        | _taken(hiding, "ATTEMPTS"),
        "characters": _taken(characters, "LETTERS UNSPACED_LETTERS PICTURES LINE_BREAKS TYPED")
        | {"LOWER": {chr(big): chr(small) for big, small in characters.LOWER.items()}},
        "profiles": _taken(profiles, "OTHER_LANGUAGES FIRST_TOKEN")
        | _taken(pen, "CALM")
        | _taken(endings, "VARIED")
        | {"DEFAULT": _plain(profiles.PROFILES["default"])},
        "formats": {
            version: {
                "profiles": list(map(_plain, form.profiles)),
                "packing": form.packing._asdict(),
            }
            for version, form in FORMATS.items()
        },
        "continuations": _taken(context, "TALE NOTE ABROAD"),
        "prompts": _taken(prompts, "TRADES EVENTS"),
        "remarks": _taken(remarks, "BAD_START REMARK OTHER_SCRIPT"),
        "languages": {code: _language(language) for code, language in LANGUAGES.items()},
        "packing": _taken(packing, "REQUEST ENGLISH_WORDS SIGN"),
        "SAFETY_WORDS": Mnemonic("english").wordlist,
    }

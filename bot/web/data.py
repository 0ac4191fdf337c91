"""The tables and lists that the page takes from stega_core. `web/src/built.d.ts` has the types."""

import re
from dataclasses import asdict
from types import ModuleType
from typing import Any

import numpy as np
from mnemonic import Mnemonic

from stega_core import cover, hiding, limits, packing
from stega_core.copies import unsealing
from stega_core.formats.v3 import context, screen, tables, writer
from stega_core.keys import address_book
from stega_core.keys.address_book import cards, exports
from stega_core.story import characters, profiles
from stega_core.story.languages import LANGUAGES, Language
from stega_core.story.voices import voices_of

_WORD = r"[\p{L}\p{N}_]"
_ESCAPES = {
    r"\w": _WORD,
    r"\W": r"[^\p{L}\p{N}_]",
    r"\b": f"(?:(?<!{_WORD})(?={_WORD})|(?<={_WORD})(?!{_WORD}))",
}
"""JavaScript's own know only ASCII."""


def _pattern(expression: re.Pattern[str]) -> str:
    """For the `u` flag. The page gives its own flags."""
    source = expression.pattern.removeprefix("(?i)")
    return re.sub(r"\\.", lambda escape: _ESCAPES.get(escape[0], escape[0]), source)


def _taken(module: ModuleType, names: str) -> dict[str, Any]:
    """A name may be private to its module."""
    found = vars(module)
    values = {name: found[name if name in found else f"_{name}"] for name in names.split()}
    return {name: _plain(value) for name, value in values.items()}


def _plain(value: object) -> object:
    if isinstance(value, profiles.Profile):
        return asdict(value) | {"coder": type(value.coder).__name__}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return _pattern(value) if isinstance(value, re.Pattern) else value


def _language(language: Language) -> dict[str, Any]:
    return {
        "native_name": language.native_name,
        "rough": language.rough,
        "model": language.models[0],
        "voices": list(map(asdict, voices_of(language.code))),
    }


def _barred() -> str:
    """The characters that no token of a story has, as the format lists them."""
    barred = vars(tables)["_BARRED"]
    codes = (code for code in range(0x10000) if barred.search(chr(code)))
    return " ".join(f"{code:04X}" for code in codes)


def shared_data() -> dict[str, Any]:
    return {
        "limits": _taken(limits, "MAX_SECRET_BYTES MAX_BEGIN_CHARS MAX_TEXT_CHARS")
        | _taken(limits, "MAX_STORY_CHARS MAX_STORY_TOKENS")
        | {"MAX_FILE_NAME_CHARS": limits.MAX_NAME_CHARS}
        | _taken(address_book, "MAX_CONTACTS MAX_NAME_CHARS")
        | _taken(exports, "MAX_BOOK_BYTES")
        | _taken(cards, "MAX_CARD_CHARS")
        | _taken(hiding, "ATTEMPTS CHOOSY_ATTEMPTS")
        | _taken(unsealing, "MAX_TRIALS LARGEST_MESSAGE")
        | _taken(context, "SHORTEST_BYTES"),
        "characters": _taken(characters, "LETTERS UNSPACED_LETTERS PICTURES LINE_BREAKS TYPED")
        | {"LOWER": {chr(big): chr(small) for big, small in characters.LOWER.items()}}
        | {"BARRED": _barred()},
        "profiles": list(map(_plain, profiles.NAMED.values())),
        "languages": {code: _language(language) for code, language in LANGUAGES.items()},
        "tables": _taken(tables, "UNUSUAL AVOIDED AVOIDED_AFTER ECHO RECENT RECENT_TOKENS")
        | _taken(tables, "LONG_TOKEN UNLISTED_FIRST GAIN SWING SHARED_BITS RATE_PER_WARMTH")
        | _taken(tables, "TOP_K IMPLAUSIBLE_TOKENS IMPLAUSIBLE_BITS WORTH_KEEPING"),
        "writer": _taken(writer, "SENTENCE_TOKENS OPENING_TEMPERATURE ENDING_TEMPERATURE PATIENCE")
        | _taken(writer, "STOPS HASTE HASTE_PER_TOKEN MOST_HASTE RUT_TOKENS RUT_BITS"),
        "screen": _taken(screen, "LISTS LINK CLAIM"),
        "cover": _taken(cover, "LOG_SIZE SPREAD SMALLEST LARGEST"),
        "packing": _taken(packing, "CONTEXTS HEADING ENGLISH_WORDS SIGN SMALLEST")
        | _taken(packing, "FIELDS MODES GOES_ON"),
        "SAFETY_WORDS": Mnemonic("english").wordlist,
    }

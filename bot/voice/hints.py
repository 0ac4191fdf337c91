"""Names that the speaker may say, as the text that Whisper is told came before the recording.

Other people choose these names, so only a little plain text gets through.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import islice

from anyascii import anyascii

MAX_NAMES = 12
MAX_TOKENS = 96  # With the longest transcript, this fits the decoder's 448 positions.

_MAX_GIVEN = 100
_MAX_CHARACTERS = 40
_MAX_WORDS = 3
_LONGEST_INITIALS = 3
# Latin letters only. Digits could sway a dictated number, and `<|` begins Whisper's special tokens.
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ƿǄ-ɏḀ-ỿ]+"
_WORD = re.compile(f"{_LETTERS}(?:['’-]{_LETTERS})*")
_INITIAL = re.compile(r"(?:^|(?<=[ -])|(?<=\b[od]['’]))\w")


def hint_tokens(names: Iterable[str], encode: Callable[[str], list[int]]) -> list[int]:
    """The tokens of as many of the first names as fit, or none if no name is usable."""
    kept = plain_names(names)[:MAX_NAMES]
    while kept:
        tokens = encode(f" {', '.join(kept)}.")
        if len(tokens) <= MAX_TOKENS:
            return tokens
        kept.pop()
    return []


def plain_names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_plain, islice(names, _MAX_GIVEN)))))


def _plain(name: str) -> str:
    """As English would write it, since Whisper copies a hint's spelling and its case."""
    latin = "".join(map(_latin, unicodedata.normalize("NFC", name[:_MAX_CHARACTERS])))
    plain = " ".join(_WORD.findall(latin[:_MAX_CHARACTERS])[:_MAX_WORDS])
    if plain.islower() or (plain.isupper() and len(plain) > _LONGEST_INITIALS):
        return _INITIAL.sub(lambda letter: letter[0].upper(), plain.lower())
    return plain


def _latin(character: str) -> str:
    """Only letters and their marks: `anyascii` would spell out an emoji too."""
    is_foreign = unicodedata.category(character)[0] in "LM" and not _WORD.match(character)
    return anyascii(character) if is_foreign else character

"""Undoes what copying does to a story. Each rule changes only what the alphabet can't spell.

`clean` takes a whole text, and keeps the places of its line breaks. `straighten` takes that from a
story's first character on, since only from there can quotation marks be paired.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from stega_core.story import characters

BREAK = "\n"
"""In a cleaned text: one bare line break, which may have cut a word."""
GAP = "\r"
"""In a cleaned text: a blank line, or a line break with spaces beside it."""

MARKUP = dict.fromkeys("*_~|`", "") | dict.fromkeys("#>│┃", " ")
_TAG = re.compile(r"</?[A-Za-z][^<>]{0,80}>")
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-9;:?]{0,64}[A-Za-z]|\(B|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\))"
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([nrt])|(?=[!-/:-@]))|&(#[0-9]{2,4}|[a-z]{2,4});")
"""As JSON, Markdown and HTML write a character."""
_NAMED = {
    "n": "\n",
    "r": "\r",
    "t": " ",
    "quot": '"',
    "apos": "'",
    "amp": "&",
    "nbsp": " ",
    "gt": ">",
}
_MARKS = "0300-036F 0653-0655 093C 09BE 09D7 0B3E 0B56-0B57 0BBE 0BD7 1161-11C2 3099-309A"
_DECOMPOSED = re.compile(f".[{characters.pattern(_MARKS)}]{{1,4}}")
_BACKTICK_APOSTROPHE = re.compile(r"(?<=[A-Za-z])`(?!`)")

TRANSLATED = (
    characters.TYPED | MARKUP | dict.fromkeys(characters.chars(characters.LINE_BREAKS), BREAK)
)
_TYPED = str.maketrans(TRANSLATED)
_SENTENCE_LETTERS = "A-Z" + characters.pattern(characters.LETTERS)


class Translation:
    """A table for `str.translate` whose memory doesn't grow with the text's repertoire."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = lru_cache(maxsize=4096)(lambda code: replace(chr(code)))

    def __getitem__(self, code: int) -> str:
        return self._replace(code)


def _unescaped(escape: re.Match[str]) -> str:
    code, letter, entity = escape.groups()
    if code:
        return chr(int(code, 16))
    if entity and entity.startswith("#"):
        return chr(int(entity[1:]))
    return _NAMED.get(letter or entity, escape[0]) if letter or entity else ""


def untagged(text: str) -> str:
    text = _ESCAPE.sub(_unescaped, _TAG.sub("\n\n", _TERMINAL_CODE.sub("", text)))
    return _BACKTICK_APOSTROPHE.sub("'", text.replace("\r\n", "\n"))


def composed(text: str) -> str:
    """Undoes NFD, a few marks at a time, since NFC is quadratic on a run of them.

    A story may have combining marks of its own, so a reader tries its text both ways.
    """
    return _DECOMPOSED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)


def single_spaced(text: str) -> str:
    """Each run of spaces and line breaks as one character."""
    return re.sub("[ \n]{2,}", lambda run: GAP if BREAK in run[0] else " ", text.strip(" \n"))


def part_sentences(line: str, first_letters: str) -> str:
    """Puts back the space where a paragraph break was lost, beside quotation marks too."""
    quoted = False

    def spaced(match: re.Match[str]) -> str:
        nonlocal quoted
        stop, marks, letter = match.groups()
        closing = marks[:quoted]
        quoted ^= len(marks) % 2 == 1
        return f"{stop}{closing} {marks[len(closing) :]}{letter}" if stop and letter else match[0]

    line = re.sub(rf"(?<=[.!?])(?=[{first_letters}])", " ", line)
    return re.sub(rf'([.!?]?)("+)([{first_letters}]?)', spaced, line)


def clean(text: str) -> str:
    """It rests on listed characters alone, and never on a platform's Unicode tables."""
    return single_spaced(re.sub("[\ud800-\udfff]", "\ufffd", untagged(text).translate(_TYPED)))


def straighten(cleaned: str) -> str:
    line = re.sub(f"(?<=[^ {BREAK}{GAP}])-[{BREAK}{GAP}]", "-", cleaned)
    return part_sentences(line.replace(BREAK, " ").replace(GAP, " "), _SENTENCE_LETTERS)


def fold(text: str) -> str:
    """The text as one line with single spaces, as it was coded."""
    return straighten(clean(text))

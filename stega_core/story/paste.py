"""Undoes what copying does to a story. Each rule changes only what the alphabet can't spell.

`clean` takes a whole text, and keeps the places of its line breaks. `straighten` takes that from a
story's first character on, since only from there can quotation marks be paired.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

BREAK = "\n"
"""In a cleaned text: one bare line break, which may have cut a word."""
GAP = "\r"
"""In a cleaned text: a blank line, or a line break with spaces beside it."""

_LOOK_ALIKES = (
    dict.fromkeys("‘’‚‛ʼ′´`‹›", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | {">": " "}
)
_GLUED = re.compile(r'([.!?]?)("+)([A-Za-z]?)')


class _Rule:
    """A table for `str.translate` whose memory doesn't grow with the text's repertoire."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = lru_cache(maxsize=4096)(lambda code: replace(chr(code)))

    def __getitem__(self, code: int) -> str:
        return self._replace(code)


def _plain(char: str) -> str:
    """One character at a time, because NFKC is quadratic on a run of marks."""
    if char in _LOOK_ALIKES:
        return _LOOK_ALIKES[char]
    if char.isspace():
        return BREAK if char in "\n\r\x85\u2028\u2029" else " "
    if (category := unicodedata.category(char)) in ("Cf", "Mn"):
        return ""
    if category == "Cs":  # A lone surrogate is no character, and the tokenizer refuses it.
        return "?"
    plain = unicodedata.normalize("NFKC", char)
    return plain if re.fullmatch(r"[A-Za-z.]{2,3}|.", plain) else char  # U+FDFA would give 18.


_PLAIN = _Rule(_plain)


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

    return _GLUED.sub(spaced, re.sub(rf"(?<=[.!?])(?=[{first_letters}])", " ", line))


def clean(text: str) -> str:
    return single_spaced(text.replace("\r\n", "\n").translate(_PLAIN))


def straighten(cleaned: str) -> str:
    line = cleaned.replace(BREAK, " ").replace(GAP, " ")
    line = line.replace("- ", "-")  # A line was wrapped at a hyphen.
    if line.startswith(('"', "'")):  # No story starts with one.
        line = line.strip("\"' ")
    return part_sentences(line, "A-Za-z")


def fold(text: str) -> str:
    """The text as one line with single spaces, as a story of format 1 was coded."""
    return straighten(clean(text))

"""The stretches of a text whose keyed digests find a story's row."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stega_core.story import characters
from stega_core.story.folding import Translation

Phrase = tuple[int, int, bytes]
"""Its offset in the cleaned text, its position in the unit of `Phrases.span`, and its content."""


class Phrases(NamedTuple):
    purpose: str
    """Of the digests' key."""
    span: int
    of: Callable[[str], Iterator[Phrase]]

    def pair(self, line: str, opening: int) -> tuple[bytes, bytes] | None:
        """A story's first phrase, and its first that is clear of that one and of the opening."""
        phrases = list(self.of(line))
        clear = [text for at, position, text in phrases if position >= self.span and at >= opening]
        return (phrases[0][2], clear[0]) if clear else None


_BYTES = 48
LETTER_RUN = re.compile(
    f"[0-9A-Za-z{characters.pattern(f'{characters.LETTERS} {characters.UNSPACED_LETTERS}')}]+"
)
_SKELETON = Translation(
    lambda char: char.translate(characters.LOWER) if LETTER_RUN.match(char) else ""
)


def _letters_alone(cleaned: str) -> Iterator[Phrase]:
    """One from the start of each run of letters. Case, spaces and punctuation are left out, so
    broken lines don't matter, and a script with no spaces serves as well."""
    letters, position = cleaned.translate(_SKELETON).encode(), 0
    for run in LETTER_RUN.finditer(cleaned):
        if position + _BYTES > len(letters):
            return
        yield run.start(), position, letters[position : position + _BYTES]
        position += len(run[0].encode())  # A capital and its small letter are as long.


LETTERS = Phrases("digest 2", _BYTES, _letters_alone)

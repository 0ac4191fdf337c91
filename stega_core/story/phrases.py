"""The stretches of a text whose keyed digests find a story's row."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stega_core.story import characters
from stega_core.story.paste import BREAK, Rule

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


_WORDS = 12
_MENDED_CHARS = 200_000
"""A longer text's words are taken only as they stand, which bounds the number of digests."""


def _twelve_words(cleaned: str) -> Iterator[Phrase]:
    """As the words stand, and then as if line breaks, or hyphens before them, had cut some."""
    cuts = [cut for cut in (BREAK, f"-{BREAK}") if cut in cleaned and len(cleaned) <= _MENDED_CHARS]
    text = cleaned.encode("ascii", "replace").lower()
    for word in ["[a-z]+", *(f"[a-z]+(?:{cut}[a-z]+)*" for cut in cuts)]:
        offsets: deque[int] = deque(maxlen=_WORDS)
        words: deque[bytes] = deque(maxlen=_WORDS)
        for position, found in enumerate(re.finditer(word.encode(), text), 1 - _WORDS):
            offsets.append(found.start())
            words.append(found[0])
            if position >= 0:
                phrase = b" ".join(words)
                yield offsets[0], position, phrase.translate(None, b"-\n") if cuts else phrase


WORDS = Phrases("digest", _WORDS, _twelve_words)

_BYTES = 48
LETTER_RUN = re.compile(
    f"[0-9A-Za-z{characters.pattern(f'{characters.LETTERS} {characters.UNSPACED_LETTERS}')}]+"
)
_SKELETON = Rule(lambda char: char.translate(characters.LOWER) if LETTER_RUN.match(char) else "")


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

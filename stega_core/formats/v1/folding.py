"""How format 1 undoes what copying does, and the phrases that find its rows."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator

from stega_core.story.folding import (
    BREAK,
    GAP,
    MARKUP,
    Translation,
    part_sentences,
    single_spaced,
    untagged,
)
from stega_core.story.phrases import Phrase, Phrases

_LOOK_ALIKES = (
    dict.fromkeys("‘’‚‛ʼ′´‹›", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | MARKUP
)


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
    return (
        plain if plain != char and re.fullmatch(r"[A-Za-z.]{2,3}|.", plain) else char
    )  # U+FDFA would give 18.


_PLAIN = Translation(_plain)


def clean(text: str) -> str:
    return single_spaced(untagged(text).translate(_PLAIN))


def straighten(cleaned: str) -> str:
    line = cleaned.replace(BREAK, " ").replace(GAP, " ")
    line = line.replace("- ", "-")  # A line was wrapped at a hyphen.
    if line.startswith(('"', "'")):  # No story starts with one.
        line = line.strip("\"' ")
    return part_sentences(line, "A-Za-z")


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

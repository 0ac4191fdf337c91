"""Passages of human writing, cut from a folder's files to the lengths of the carriers."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from textwrap import wrap

from stega_core.errors import InvalidInput
from stega_core.story.layout import sentences

_FILE_BYTES = 2_000_000
_SENTENCE_CHARS = 300
_SHORT_BY = 8
"""A passage ends with the sentence that takes it within this many words of its length."""
_FEWEST = 12


def passages(folder: Path, lengths: Sequence[int], rng: Random) -> list[str]:
    """At most one for each length. Each starts with a paragraph, or a line if there are none."""
    wanted, found = cycle(lengths), list[str]()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            data = file.read(_FILE_BYTES)
        if b"\0" not in data:
            found += _cut(data.decode(errors="ignore"), wanted)
    if len(found) < _FEWEST:
        raise InvalidInput(
            f"{folder} has too little text. Give at least {_FEWEST} passages' worth."
        )
    return rng.sample(found, min(len(found), len(lengths)))


def _cut(text: str, lengths: Iterator[int]) -> Iterator[str]:
    paragraphs = re.split(r"\n\s*\n", text.strip())
    words: list[str] = []
    length = next(lengths)
    for paragraph in paragraphs if paragraphs[1:] else text.splitlines():
        for piece in (
            p for sentence in sentences(paragraph) for p in wrap(sentence, _SENTENCE_CHARS)
        ):
            words += piece.split()
            if len(words) >= length - _SHORT_BY:
                yield " ".join(words)
                words, length = [], next(lengths)
                break

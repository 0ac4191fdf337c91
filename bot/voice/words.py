"""The words of a text, and which words of another text stand in their places."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


@dataclass(frozen=True, repr=False)
class Word:
    start: int
    end: int
    key: str
    """Without case, accents and apostrophes, which can't be heard."""


def words_of(text: str) -> list[Word]:
    return [Word(*match.span(), _key(match[0])) for match in _WORD.finditer(text)]


def _key(spelling: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", spelling.casefold())))


def align(pivot: Sequence[Word], other: Sequence[Word]) -> list[list[int]]:
    """For each word of `other`, the indices of the pivot's words that it overlaps, most first.

    Where the texts differ, words overlap as their letters would if both stretches were as long.
    A word that the pivot lacks goes with the one before it. The pivot must have a word.
    """
    keys = [[word.key for word in words] for words in (pivot, other)]
    places: list[list[int]] = []
    for _, a, b, c, d in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        ours = _spans(pivot[a:b])
        for start, end in _spans(other[c:d]):
            overlaps = [
                ((min(end, high) - max(start, low)) / min(end - start, high - low), index)
                for index, (low, high) in enumerate(ours, a)
            ]
            overlaps.sort(key=lambda overlap: -overlap[0])
            best = overlaps[0][1] if overlaps else max(a - 1, 0)
            places.append([best, *(index for share, index in overlaps[1:] if share >= 0.5)])
    return places


def _spans(words: Sequence[Word]) -> list[tuple[float, float]]:
    edges = list(accumulate((len(word.key) + 1 for word in words), initial=0))
    return [(start / edges[-1], end / edges[-1]) for start, end in pairwise(edges)]

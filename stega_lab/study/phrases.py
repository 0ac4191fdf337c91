"""Stock openings and closings: the cheapest signature to learn."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TypeVar

from stega_core.story.layout import sentences

T = TypeVar("T", bound=Hashable)

LEARNED = 14


def edges(text: str) -> tuple[str, str]:
    """The pairs of words that begin a text's first and last sentences."""
    found = sentences(text)
    first, last = (" ".join(re.findall(r"[\w']+", found[at].lower())[:2]) for at in (0, -1))
    return first, last


def commonest(pairs: Iterable[T]) -> set[T]:
    return {pair for pair, _ in Counter(pairs).most_common(LEARNED)}

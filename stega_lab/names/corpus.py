"""A split's confusion networks, with each slot labelled: is it an error that overlaps a name?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bot.voice.hypothesis import NBest
from bot.voice.network import Network
from bot.voice.words import Word, align, words_of


@dataclass(frozen=True)
class MarkedText:
    words: list[Word]
    is_name: list[bool]

    @classmethod
    def parse(cls, marked: str) -> "MarkedText":
        names = [match.span() for match in re.finditer(r"\[[^\]]*\]", marked)]
        words = words_of(marked)
        return cls(words, [any(a < word.start < b for a, b in names) for word in words])


def _names_heard(heard: Sequence[Word], reference: MarkedText) -> Iterator[tuple[int, bool]]:
    """Each slot of each name that was said, and whether the name is wrong there.

    A name that was left out altogether is charged to the slot before it.
    """
    if heard:
        said = zip(reference.words, reference.is_name, align(heard, reference.words), strict=True)
        for word, is_name, places in said:
            is_wrong = all(heard[index].key != word.key for index in places)
            yield from ((index, is_wrong) for index in places if is_name)


def name_errors(heard: Sequence[Word], reference: MarkedText) -> list[bool]:
    wrong = {index for index, is_wrong in _names_heard(heard, reference) if is_wrong}
    return [index in wrong for index in range(len(heard))]


class Split:
    """Its arrays have an entry for each slot of each network, in order."""

    def __init__(self, recognised: Sequence[tuple[str, list[NBest]]]) -> None:
        """For each clip: what was said, with names in square brackets, and what was heard."""
        self.references = [MarkedText.parse(said) for said, _ in recognised]
        self.networks: list[Network] = []
        labels: list[bool] = []
        clips: list[int] = []
        named: list[bool] = []
        for number, (_, windows) in enumerate(recognised):
            networks = [Network(window) for window in windows]
            heard = [word for network in networks for word in network.words]
            self.networks += networks
            labels += name_errors(heard, self.references[number])
            names = dict(_names_heard(heard, self.references[number]))
            named += [index in names for index in range(len(heard))]
            clips += [number] * len(heard)
        self.labels, self.clips = np.array(labels, bool), np.array(clips, int)
        self.named = np.array(named, bool)
        """Where a name was said, however it was heard."""

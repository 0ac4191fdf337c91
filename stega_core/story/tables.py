"""A story so far, and the table of what may come next. A writer and a reader share this code."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stega_core.coders.information import surprisal
from stega_core.model.arithmetic import Floats
from stega_core.story.profiles import Profile
from stega_core.story.vocabulary import Vocabulary

OTHERS = -1
"""In the place of a token: a run of tokens that a reader has no need to tell apart."""


class Stuck(Exception):
    """This attempt gives no good story. Another, with new random bits, may."""


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    tokens: NDArray[np.int64]
    weights: NDArray[np.int64]

    def index(self, token: int) -> int | None:
        found = np.flatnonzero(self.tokens == token)
        return int(found[0]) if len(found) and self.weights[found[0]] else None


class Draft(ABC):
    def __init__(self, vocabulary: Vocabulary, profile: Profile) -> None:
        self.vocabulary, self.profile = vocabulary, profile
        self.tokens: list[int] = []
        self.surprisals: list[float] = []
        """In bits, of the tokens that were chosen from tables."""
        self.words, self.bits = 0.0, 0.0  # Of the same.

    @property
    def text(self) -> str:
        return self.vocabulary.text(self.tokens).removeprefix(" ")

    @property
    def table_name(self) -> Hashable:
        """Drafts of one text have the same next table if these are equal."""
        return id(self), len(self.tokens)

    @property
    def is_plausible(self) -> bool:
        """Whether a writer would have gone on."""
        return True

    @abstractmethod
    def table(self, logits: Floats, seen: int | None = None) -> Table:
        """A reader, who has `seen` the next token, may get a shorter table that codes alike."""

    @abstractmethod
    def extend(self, tokens: Iterable[int]) -> bool:
        """Adds tokens that no table offered, unless the format doesn't allow them."""

    def choose(self, table: Table, index: int) -> None:
        token = int(table.tokens[index])
        self.surprisals.append(surprisal(table.weights, index))
        self.bits += self.surprisals[-1]
        self.words += self.vocabulary.words(token)
        self.extend([token])

"""Ordinary sampling, which shares nothing with the coder."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from stega_core.coders.information import Weights
from stega_core.model import Model
from stega_core.story.alphabet import SCRIPTS, Position, State
from stega_core.story.vocabulary import Vocabulary


class Sampler:
    """Draws `length` tokens with numpy's generator."""

    def __init__(self, rng: Random, length: int = 0) -> None:
        self._generator = np.random.default_rng(rng.getrandbits(128))
        self._left = length

    @property
    def done(self) -> bool:
        return self._left <= 0

    def choose(self, weights: Weights) -> int:
        self._left -= 1
        return int(self._generator.choice(len(weights), p=np.divide(weights, sum(weights))))


class Unfiltered(Vocabulary):
    """Admits every token but the special ones, whatever it spells and however it tokenises."""

    def __init__(self, model: Model) -> None:
        super().__init__(model, SCRIPTS)
        self._all = np.flatnonzero([bool(piece) for piece in self.pieces])

    def after(self, state: State, token: int) -> State:
        ends = self.text([token]).rstrip().rstrip('"”').endswith((".", "!", "?"))
        return State(Position.STOP if ends else Position.WORD)

    def allowed(self, state: State) -> NDArray[np.intp]:
        return self._all

    def text(self, tokens: Sequence[int]) -> str:
        return self._model.decode(list(tokens))

    def _spells(self, word: tuple[int, ...]) -> bool:
        return True

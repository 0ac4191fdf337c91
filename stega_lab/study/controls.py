"""Ordinary sampling, which shares nothing with the coder."""

from random import Random

import numpy as np

from stega_core.coders.information import Weights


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

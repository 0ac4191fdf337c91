"""Surprisal and divergence without the platform's logarithm, so that every machine agrees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Weights = Sequence[int] | NDArray[np.int64]

_STEPS = 256


def _log2(number: int) -> int:
    """One more than the floor of 256 log2(number). Only differences are used."""
    power: int = number**_STEPS
    return power.bit_length()


def surprisal(weights: Weights, index: int) -> float:
    """The bits that a choice carries, as a multiple of 1/256: sums of these are exact."""
    return (_log2(int(np.sum(weights))) - _log2(int(weights[index]))) / _STEPS


def divergence_from_uniform(weights: Weights) -> float:
    """The Kullback-Leibler divergence in bits, to within 1/256."""
    weights = [int(weight) for weight in weights]
    total = sum(weights)
    scaled = sum(weight * _log2(weight * len(weights)) for weight in weights)
    return max(scaled - total * _log2(total), 0) / (total * _STEPS)

"""The trained classifier, which marks the regions that may be misheard names."""

from collections.abc import Iterable, Sequence
from importlib import resources
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter

from bot.voice import features
from bot.voice.features import Cues, Extra, Features
from bot.voice.network import Network


class Regression(BaseModel, frozen=True):
    weights: dict[str, float]
    state_weights: tuple[float, ...] = ()
    bias: float

    def chances(self, network: Network, slots: Sequence[Features]) -> NDArray[np.float64]:
        sums = [sum(self.weights.get(name, 0) * x for name, x in slot.items()) for slot in slots]
        log_odds = np.add(sums, self.bias)
        if self.state_weights:
            log_odds += network.states @ self.state_weights
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


class Detector(BaseModel, frozen=True):
    name: str
    cues: Cues
    extras: tuple[Extra, ...]
    checkpoint: str | None = None
    """The fingerprint of the one Whisper whose states the factors fit."""
    factors: tuple[Regression, ...]
    threshold: float
    """On the product of the factors' chances."""

    @classmethod
    def shipped(cls, checkpoint: str) -> "Detector":
        """The one trained on this Whisper's states, or else the one that reads no states."""
        shipped = resources.files(__package__).joinpath("detector.json").read_bytes()
        return next(
            d for d in DETECTORS.validate_json(shipped) if d.checkpoint in (checkpoint, None)
        )

    def scores(self, network: Network) -> list[float]:
        slots = features.of_slots(network, self.extras, features.Lexical(self.cues))
        return list(np.prod([factor.chances(network, slots) for factor in self.factors], axis=0))

    def regions(self, network: Network) -> list[range]:
        return regions(score >= self.threshold for score in self.scores(network))


DETECTORS = TypeAdapter(list[Detector])


def regions(marks: Iterable[bool]) -> list[range]:
    """Each run of marked slots."""
    runs = (list(run) for marked, run in groupby(enumerate(marks), lambda m: m[1]) if marked)
    return [range(run[0][0], run[-1][0] + 1) for run in runs]

"""The trained maximum-entropy classifier, which marks the regions that may be misheard names."""

from collections.abc import Iterable
from importlib import resources
from itertools import groupby

from pydantic import BaseModel, TypeAdapter

from bot.voice import features
from bot.voice.features import Cues, Extra
from bot.voice.network import Network


class Detector(BaseModel, frozen=True):
    name: str
    cues: Cues
    extras: tuple[Extra, ...]
    weights: dict[str, float]
    checkpoint: str | None = None
    """The fingerprint of the one Whisper whose states `state_weights` fit."""
    state_weights: tuple[float, ...] = ()
    threshold: float
    """On the weighted sum of a slot's features."""

    @classmethod
    def shipped(cls, checkpoint: str) -> "Detector":
        """The one trained on this Whisper's states, or else the one that reads no states."""
        shipped = resources.files(__package__).joinpath("detector.json").read_bytes()
        return next(
            d for d in DETECTORS.validate_json(shipped) if d.checkpoint in (checkpoint, None)
        )

    def scores(self, network: Network) -> list[float]:
        scores = [
            sum(self.weights.get(name, 0) * value for name, value in slot.items())
            for slot in features.of_slots(network, self.extras, features.Lexical(self.cues))
        ]
        if not self.state_weights:
            return scores
        return list(network.states @ self.state_weights + scores)

    def regions(self, network: Network) -> list[range]:
        return regions(score >= self.threshold for score in self.scores(network))


DETECTORS = TypeAdapter(list[Detector])


def regions(marks: Iterable[bool]) -> list[range]:
    """Each run of marked slots."""
    runs = (list(run) for marked, run in groupby(enumerate(marks), lambda m: m[1]) if marked)
    return [range(run[0][0], run[-1][0] + 1) for run in runs]

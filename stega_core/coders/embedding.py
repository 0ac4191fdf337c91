"""Puts a message into a run of choices, and takes it out again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from random import Random
from typing import Protocol

from stega_core.coders import Coder
from stega_core.coders.information import Weights
from stega_core.coders.interval import Interval, Point, bounds_of


def sample(weights: Weights, rng: Random) -> int:
    """An ordinary draw, which carries nothing."""
    bounds = bounds_of(weights)
    return bisect_right(bounds, rng.randrange(bounds[-1])) - 1


class Chooser(Protocol):
    """Picks a story's tokens: an `Embedder` or, in the study, ordinary sampling."""

    @property
    def done(self) -> bool:
        """Whether the story may end."""

    def choose(self, weights: Weights) -> int: ...


class Embedder:
    """Random bits follow the message. Zeros, as Yang and Ling use, would skew the last choices."""

    def __init__(self, coder: Coder, message: bytes, rng: Random) -> None:
        self._coder, self._rng = coder, rng
        self._length = 8 * len(message)
        self._point = Point(message, rng.getrandbits)

    @property
    def done(self) -> bool:
        return self._point.interval.settles(self._length)

    @property
    def bits(self) -> int:
        return self._point.interval.carried

    @property
    def fraction(self) -> float:
        return min(self.bits / self._length, 1)

    def choose(self, weights: Weights) -> int:
        if (shares := self._coder.shares(weights)) is None:
            return sample(weights, self._rng)
        return self._point.choose(bounds_of(shares))


class Extractor:
    def __init__(self, coder: Coder) -> None:
        self._coder = coder
        self._intervals = [Interval()]

    @property
    def choices(self) -> int:
        return len(self._intervals) - 1

    @property
    def bits(self) -> int:
        return self._intervals[-1].carried

    def follow(self, weights: Weights, index: int) -> bool:
        """Records a choice, unless no message could have made it."""
        interval = self._intervals[-1]
        if (shares := self._coder.shares(weights)) is not None:
            if index >= len(shares):
                return False
            interval = interval.narrow(bounds_of(shares), index)
        self._intervals.append(interval)
        return True

    def holds(self, size: int) -> bool:
        """Whether the choices so far settle a message of `size` bytes."""
        return self._intervals[-1].settles(8 * size)

    def choices_for(self, size: int) -> int:
        """How many choices it took. Later ones may be anything."""
        return bisect_left(self._intervals, True, key=lambda interval: interval.settles(8 * size))

    def messages(self, size: int) -> Iterator[bytes]:
        """The few messages of `size` bytes that may be the embedded one."""
        if self.holds(size):
            for number in self._intervals[self.choices_for(size)].messages(8 * size):
                yield number.to_bytes(size)

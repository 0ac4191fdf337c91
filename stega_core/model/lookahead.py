"""Chooses how far ahead the kernels fetch weights, by timing passes that have to run anyway."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from time import perf_counter

DISTANCES = (4096, 0, 1024, 2048, 8192)
"""In bytes. 0 is several pages at once: see fetch_ahead in kernels.h."""

_TURNS = 5


class Lookahead:
    """The distances take turns over the first passes, and the one with the fastest pass stays.

    Other work on the machine only ever slows a pass, so the fastest is the truest.
    """

    def __init__(self, apply: Callable[[int], object]) -> None:
        self._apply = apply
        self._trials = islice(cycle(DISTANCES), _TURNS * len(DISTANCES))
        self._times: list[tuple[float, int]] = []

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Around a pass of one token, which waits on memory."""
        distance = next(self._trials, None)
        if distance is None:
            yield
            return
        self._apply(distance)
        began = perf_counter()
        yield
        self._times.append((perf_counter() - began, distance))
        self._apply(min(self._times)[1])

"""Chooses how far ahead the kernels fetch weights, by timing passes that have to run anyway."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median_low
from time import perf_counter

DISTANCES = (4096, 0, 1024, 2048, 8192, -1024)
"""In bytes. 0 is several pages at once, and a negative one two streams: see kernels/fetch.h."""

_TURNS = 4


class Lookahead:
    """The distances take turns over the first passes. After each heat the slowest drops out, so
    the closest are compared longest."""

    def __init__(self, apply: Callable[[int], object]) -> None:
        self._apply = apply
        self._times: dict[int, list[float]] = {distance: [] for distance in DISTANCES}
        self._heat = [*DISTANCES] * _TURNS

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Around a pass of one token, which waits on memory."""
        if not self._heat:
            yield
            return
        self._apply(distance := self._heat[-1])
        began = perf_counter()
        yield
        self._times[distance].append(perf_counter() - began)
        self._heat.pop()
        if not self._heat:
            *kept, slowest = sorted(self._times, key=lambda d: median_low(self._times[d]))
            del self._times[slowest]
            self._heat = kept * _TURNS if kept[1:] else []
            self._apply(kept[0])

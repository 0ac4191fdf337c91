"""Chooses how far ahead the kernels fetch weights, by timing passes that have to run anyway."""

import threading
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
        self._trial = threading.Lock()

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Around a pass of one token, which waits on memory."""
        with self._trial:
            if self._heat:
                self._apply(self._heat[-1])
                began = perf_counter()
                yield
                self._record(perf_counter() - began)
                return
        self._apply(*self._times)  # Each time, since another model may have set its own.
        yield

    def _record(self, seconds: float) -> None:
        self._times[self._heat.pop()].append(seconds)
        if not self._heat and len(self._times) > 1:
            del self._times[max(self._times, key=lambda d: median_low(self._times[d]))]
            self._heat = [*self._times] * _TURNS if len(self._times) > 1 else []

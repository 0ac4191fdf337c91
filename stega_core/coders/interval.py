"""Arithmetic coding on exact integers, which grow as needed: no underflow, and no carry."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bounds = NDArray[np.int64] | list[int]
"""Running totals of a table's weights, from 0 up. The last is at most 2**PRECISION."""

PRECISION = 64

MAX_CANDIDATES = 8
"""A message counts as settled when this few remain. Its authentication tag then picks it out,
which saves the word or two that the last bits would take."""


def bounds_of(weights: Any) -> Bounds:
    return np.concatenate([[0], np.cumsum(weights, dtype=np.int64)])


@dataclass(frozen=True, repr=False)
class Interval:
    """[low, low + width) / 2**bits. The width has at least PRECISION + 1 bits."""

    low: int = 0
    width: int = 1 << PRECISION
    bits: int = PRECISION

    @property
    def carried(self) -> int:
        """The bits that the choices so far carry, to within one."""
        return self.bits + 1 - self.width.bit_length()

    def narrow(self, bounds: Bounds, index: int) -> "Interval":
        start, end = (self.width * int(bounds[i]) // int(bounds[-1]) for i in (index, index + 1))
        shift = max(0, PRECISION + 1 - (end - start).bit_length())
        return Interval(self.low + start << shift, end - start << shift, self.bits + shift)

    def messages(self, length: int) -> range:
        """The messages of `length` bits that some point of the interval starts with."""
        first = (self.low << length) >> self.bits
        last = ((self.low + self.width << length) - 1) >> self.bits
        return range(first, last + 1)

    def settles(self, length: int) -> bool:
        remaining = self.messages(length)
        return remaining.stop - remaining.start <= MAX_CANDIDATES

    def shortest_bytes(self) -> bytes:
        """The fewest bytes that, followed by zeros, lie in the interval."""
        size = (self.bits - self.width.bit_length()) // 8 + 1
        spare = self.bits - 8 * size
        return (-(-self.low >> spare)).to_bytes(size).rstrip(b"\0")


class Point:
    """A binary fraction that chooses from tables: a message, then whatever `more` gives."""

    def __init__(self, message: bytes, more: Callable[[int], int]) -> None:
        self.interval = Interval()
        self._more = more
        self._value, self._bits = int.from_bytes(message), 8 * len(message)

    def choose(self, bounds: Bounds) -> int:
        interval = self.interval
        if (lacking := interval.bits - self._bits) > 0:
            self._value, self._bits = self._value << lacking | self._more(lacking), interval.bits
        offset = (self._value >> self._bits - interval.bits) - interval.low
        index = bisect_right(bounds, ((offset + 1) * int(bounds[-1]) - 1) // interval.width) - 1
        self.interval = interval.narrow(bounds, index)
        return index

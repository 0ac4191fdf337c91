"""Bits to choices and back, on integer tables alone.

The three coders are those of Yang and Ling, "Linguistic Steganography by Sampling-based Language
Generation". They differ only in the share of the message space that each candidate gets, and
arithmetic coding over shares that are powers of two is a prefix code. So one interval serves all.
"""

from dataclasses import dataclass
from typing import Protocol

from stega_core.coders.information import Weights, divergence_from_uniform


class Coder(Protocol):
    def shares(self, weights: Weights) -> Weights | None:
        """The shares of the first candidates, or None if this position carries no bits.

        For all but arithmetic coding, `weights` are positive, largest first.
        """


@dataclass(frozen=True)
class Arithmetic:
    """Shares in proportion to probability: random bits then choose as sampling does."""

    def shares(self, weights: Weights) -> Weights:
        return weights


@dataclass(frozen=True)
class Filtered:
    """Yang and Ling's rate control: only positions with a flat enough table carry bits."""

    coder: Coder
    threshold: float
    """In bits."""

    def shares(self, weights: Weights) -> Weights | None:
        flat = divergence_from_uniform(weights) < self.threshold
        return self.coder.shares(weights) if flat else None

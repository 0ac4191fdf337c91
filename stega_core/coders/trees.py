"""Fixed-length and variable-length coding: a leaf at depth d has a share of 2**-d."""

import heapq
from dataclasses import dataclass

from stega_core.coders.information import Weights


@dataclass(frozen=True)
class FixedLength:
    """A balanced tree over as many candidates as fill one."""

    def shares(self, weights: Weights) -> Weights:
        return [1] * (1 << len(weights).bit_length() - 1)


@dataclass(frozen=True)
class VariableLength:
    """A canonical Huffman tree."""

    def shares(self, weights: Weights) -> Weights:
        # A tree is its weight and its leaves' depths, in order. Comparing both breaks every tie.
        forest = sorted((int(weight), [0]) for weight in weights)
        while len(forest) > 1:
            (a, left), (b, right) = heapq.heappop(forest), heapq.heappop(forest)
            heapq.heappush(forest, (a + b, sorted(depth + 1 for depth in left + right)))
        depths = forest[0][1]
        return [1 << depths[-1] - depth for depth in depths]

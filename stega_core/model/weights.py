"""A model's dimensions and quantised weights, as every back end receives them."""

import mmap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stega_core.model.arithmetic import SMALLEST_PEAK, WEIGHT_MAX, Floats

Arrays = Mapping[str, NDArray[Any]]

LAYER_MATRICES = ("qkv", "out", "up", "down")
LAYER_NORMS = ("attention_norm", "mlp_norm")
LAYER_OPTIONS = ("qkv_bias", "query_norm", "key_norm")


@dataclass(frozen=True)
class Shape:
    hidden: int
    inner: int
    heads: int
    kv_heads: int
    head_size: int
    layers: int
    vocabulary: int
    epsilon: float


@dataclass(frozen=True)
class Weights:
    """`arrays` has, for each matrix, int8 `NAME` and a float32 `NAME.scales` with one for each row.

    The matrices are `embedding`, `head` (absent if tied) and, for layer N, `N.qkv` (the query, key
    and value rows), `N.out`, `N.up` (the gate rows, then the up rows) and `N.down`. The float32
    arrays are `N.attention_norm`, `N.mlp_norm`, `norm` and `rotary`, and in some families
    `N.qkv_bias`, or `N.query_norm` and `N.key_norm`.
    """

    shape: Shape
    arrays: Arrays

    @property
    def head(self) -> str:
        """The name of the output matrix."""
        return "head" if "head" in self.arrays else "embedding"

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(array.nbytes for array in self.arrays.values())

    def release(self) -> None:
        """Takes the pages read from a bundle's file out of this process. They come back if used."""
        array = self.arrays["embedding"]
        if isinstance(array.base, mmap.mmap) and not array.flags.writeable:
            array.base.madvise(mmap.MADV_DONTNEED)


def quantise_matrix(name: str, matrix: Floats) -> Arrays:
    """The two arrays that stand for `matrix`."""
    peak = np.maximum(np.abs(matrix).max(axis=1), np.float32(SMALLEST_PEAK))
    limit = np.float32(WEIGHT_MAX)
    return {
        name: np.rint(matrix * (limit / peak)[:, None]).astype(np.int8),
        f"{name}.scales": peak / limit,
    }

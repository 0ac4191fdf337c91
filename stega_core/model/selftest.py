"""The proof that a back end gives the format's bits on this machine, run at each start."""

from collections.abc import Callable
from typing import Any

import numpy as np
from cryptography.hazmat.primitives.hashes import SHA256, Hash

from stega_core.errors import BackendUnavailable
from stega_core.model.arithmetic import CONTEXT, Floats
from stega_core.model.backend import Backend, Step
from stega_core.model.lookahead import DISTANCES
from stega_core.model.weights import Shape, Weights, quantise_matrix

EXPECTED = "139d992b5765419c935d28046c6bb72deb822e74dccdb767db8ce77269d1f9b7"
"""SHA-256 of `probe`'s logits under the reference."""

_SHAPE = Shape(
    hidden=37, inner=2101, heads=4, kv_heads=1, head_size=128, layers=2, vocabulary=45, epsilon=1e-5
)


def _noise(seed: int, *shape: int) -> Floats:
    """Numbers in [-1, 1) that don't depend on numpy's generators."""
    x = (np.arange(np.prod(shape), dtype=np.uint64) + (seed << 32)) * 0x9E3779B97F4A7C15
    x = (x ^ x >> 29) * 0xD6E8FEB86659FD93
    return ((x >> 48).astype(np.float32) / np.float32(2**15) - 1).reshape(shape)


def extreme_weights(shape: Shape, seed: int) -> Weights:
    """A network whose first layer drives every integer sum to its bound, and whose rest is noise.

    Rows that are all alike give vectors whose entries all quantise to the largest integer.
    """
    sizes = {
        "qkv": ((shape.heads + 2 * shape.kv_heads) * shape.head_size, shape.hidden),
        "out": (shape.hidden, shape.heads * shape.head_size),
        "up": (2 * shape.inner, shape.hidden),
        "down": (shape.hidden, shape.inner),
    }
    embedding = _noise(seed, shape.vocabulary, shape.hidden)
    embedding[0] = 0
    embedding[1] = -1
    embedding[2, 0] = 30000
    embedding[3] *= np.float32(1e-12)
    arrays = {
        **quantise_matrix("embedding", embedding),
        "norm": _noise(seed + 1, shape.hidden),
        "rotary": _noise(seed + 2, CONTEXT, 2, shape.head_size // 2),
    }
    arrays["rotary"][:34] = [[1], [0]]
    for layer in range(shape.layers):
        for index, (name, size) in enumerate(sizes.items()):
            matrix = _noise(seed + 4 * layer + index + 3, *size)
            if not layer:
                matrix[:] = 1
            matrix /= np.float32(size[1] // 4 + 1)
            arrays |= quantise_matrix(f"{layer}.{name}", matrix)
        arrays[f"{layer}.attention_norm"] = np.full(shape.hidden, 1 + 3 * layer, np.float32)
        arrays[f"{layer}.mlp_norm"] = np.full(shape.hidden, 1 + 9 * layer, np.float32)
        if layer % 2:  # Qwen2's biases and Qwen3's norms.
            arrays[f"{layer}.qkv_bias"] = _noise(seed + 100, sizes["qkv"][0])
            arrays[f"{layer}.query_norm"] = 3 * _noise(seed + 101, shape.head_size)
            arrays[f"{layer}.key_norm"] = _noise(seed + 102, shape.head_size)
    return Weights(shape, arrays)


def probe(build: Callable[[Weights], Backend[Any]]) -> str:
    """The hash of the logits of two sequences, fed in batches of many sizes.

    The page replays these passes, and hashes every row that they give.
    """
    backend = build(extreme_weights(_SHAPE, seed=1))
    alike, varied = backend.new_cache(), backend.new_cache()
    logits = backend.forward([Step(alike, 0, [1] * 34, 2), Step(varied, 0, [2], 1)])
    position = 1
    # A back end may sum one token's products in a different order each time, to time them.
    for count in (*[1] * len(DISTANCES), *range(2, 11), 16):
        tokens = [(position + i) % _SHAPE.vocabulary for i in range(count)]
        logits += backend.forward([Step(varied, position, tokens, count)])
        position += count
    # Adding zero turns -0.0 into 0.0, a difference that no table can see.
    data = (np.concatenate(logits) + np.float32(0)).astype("<f4").tobytes()
    return Hash.hash(SHA256(), data).hex()


def prove(name: str, build: Callable[[Weights], Backend[Any]]) -> None:
    if probe(build) != EXPECTED:
        raise BackendUnavailable(
            f"The {name} back end failed its self-test: it doesn't compute the story format's "
            "exact bits on this machine. Reinstall stega-bot without custom compiler flags."
        )

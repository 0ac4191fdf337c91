"""The exact forward pass in plain torch: the definition that the kernels are held to.

Integers travel in floats, where products are fast on every CPU and exact while the sums stay
under 2**24 (float32) or 2**53 (float64). torch._int_mm is avoided: it saturates on AVX2.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from stega_core.model import arithmetic as exact
from stega_core.model.backend import Step
from stega_core.model.weights import Weights

KeysAndValues = dict[int, list[Tensor]]
"""For each layer: keys, their scales, values and their scales, as (kv head, position, ...)."""

_COLUMNS = 2048  # 2048 * 64 * WEIGHT_MAX < 2**24


def divide(a: Tensor | float, b: Tensor | float) -> Tensor:
    """a / b. With a plain number on one side, torch may multiply by a reciprocal instead."""
    a, b = (torch.as_tensor(x, dtype=torch.float32) for x in (a, b))
    return a / b


def quantise(x: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Each vector as integers in [-limit, limit], and the scale that brings them back."""
    peak = x.abs().amax(-1, keepdim=True).clamp(min=exact.SMALLEST_PEAK)
    return (x * divide(limit, peak)).round(), divide(peak, limit)


def exp2(x: Tensor) -> Tensor:
    return torch.from_numpy(exact.exp2(x.numpy()))


def exact_product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b for integers whose sums are under 2**53, rounded once to float32."""
    return (a.double() @ b.double()).float()


class Reference:
    name = "reference"

    def __init__(self, weights: Weights) -> None:
        self._shape = weights.shape
        self._head = weights.head
        self._arrays = {
            name: torch.from_numpy(array.astype(np.float32))
            for name, array in weights.arrays.items()
        }

    def new_cache(self) -> KeysAndValues:
        return {}

    def copy_cache(self, cache: KeysAndValues, length: int) -> KeysAndValues:
        return {layer: [part[:, :length] for part in parts] for layer, parts in cache.items()}

    @torch.inference_mode()
    def forward(self, steps: Sequence[Step[KeysAndValues]]) -> list[exact.Floats]:
        for step in steps:
            step.check(self._shape.vocabulary)
        lengths = [len(step.tokens) for step in steps]
        tokens = torch.tensor([token for step in steps for token in step.tokens])
        x = self._arrays["embedding"][tokens] * self._arrays["embedding.scales"][tokens, None]
        for layer in range(self._shape.layers):
            qkv = self._linear(f"{layer}.qkv", self._norm(f"{layer}.attention_norm", x))
            if f"{layer}.qkv_bias" in self._arrays:
                qkv = qkv + self._arrays[f"{layer}.qkv_bias"]
            pieces = zip(steps, torch.split(qkv, lengths), strict=True)
            mixed = torch.cat([self._attend(layer, step, piece) for step, piece in pieces])
            x = x + self._linear(f"{layer}.out", mixed)
            gate, up = self._linear(f"{layer}.up", self._norm(f"{layer}.mlp_norm", x)).chunk(2, -1)
            silu = divide(gate, 1 + exp2(gate * -exact.LOG2_E))
            x = x + self._linear(f"{layer}.down", silu * up)
        pieces = zip(steps, torch.split(x, lengths), strict=True)
        wanted = torch.cat([piece[len(piece) - step.rows :] for step, piece in pieces])
        logits = self._linear(self._head, self._norm("norm", wanted))
        return [piece.numpy() for piece in torch.split(logits, [step.rows for step in steps])]

    def _norm(self, name: str, x: Tensor) -> Tensor:
        integers, scale = quantise(x, exact.NORM_MAX)
        squares = (integers.double() * integers.double()).sum(-1, keepdim=True).float()
        mean = divide(squares * scale * scale, x.shape[-1]) + self._shape.epsilon
        # torch may take its square root from a vector library that doesn't round correctly.
        root = torch.from_numpy(np.sqrt(mean.numpy()))
        return x * divide(1, root) * self._arrays[name]

    def _linear(self, name: str, x: Tensor) -> Tensor:
        integers, scale = quantise(x, exact.ACTIVATION_MAX)
        high = (integers * (1 / 128)).round()
        halves = torch.cat([high, integers - 128 * high])  # Both lie in [-64, 64].
        matrix = self._arrays[name]
        sums = torch.zeros(len(halves), len(matrix), dtype=torch.float64)
        for start in range(0, matrix.shape[1], _COLUMNS):
            columns = slice(start, start + _COLUMNS)
            sums += halves[:, columns] @ matrix[:, columns].T
        total = sums[: len(x)] * 128 + sums[len(x) :]
        return total.float() * scale * self._arrays[f"{name}.scales"]

    def _rotate(self, x: Tensor, position: int) -> Tensor:
        cos, sin = self._arrays["rotary"][position : position + x.shape[1]].unbind(1)
        first, second = x.chunk(2, -1)
        return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)

    def _attend(self, layer: int, step: Step[KeysAndValues], qkv: Tensor) -> Tensor:
        shape, count = self._shape, len(qkv)
        by_head = qkv.view(count, -1, shape.head_size).transpose(0, 1)
        q, k, v = torch.split(by_head, [shape.heads, shape.kv_heads, shape.kv_heads])
        if f"{layer}.query_norm" in self._arrays:
            q, k = self._norm(f"{layer}.query_norm", q), self._norm(f"{layer}.key_norm", k)
        q, q_scale = quantise(self._rotate(q, step.position), exact.QUERY_KEY_MAX)
        parts = [
            *quantise(self._rotate(k, step.position), exact.QUERY_KEY_MAX),
            *quantise(v, exact.VALUE_MAX),
        ]
        if step.position:
            pairs = zip(step.cache[layer], parts, strict=True)
            parts = [torch.cat([old[:, : step.position], new], 1) for old, new in pairs]
        step.cache[layer] = parts
        group = shape.heads // shape.kv_heads
        k, k_scale, v, v_scale = (part.repeat_interleave(group, 0) for part in parts)

        future = torch.ones(count, k.shape[1], dtype=torch.bool).triu(step.position + 1)
        q_scale = q_scale * exact.score_scale(shape.head_size)
        scores = (exact_product(q, k.mT) * k_scale.mT * q_scale).masked_fill(future, -torch.inf)
        shares = exp2(scores - scores.amax(-1, keepdim=True)).masked_fill(future, 0)
        total = (shares * exact.SOFTMAX_UNIT).round().double().sum(-1, keepdim=True).float()
        # CONTEXT * ATTENTION_MAX * VALUE_MAX < 2**53
        mix, mix_scale = quantise(shares * v_scale.mT, exact.ATTENTION_MAX)
        mixed = exact_product(mix, v) * divide(mix_scale * exact.SOFTMAX_UNIT, total)
        return mixed.transpose(0, 1).reshape(count, -1)

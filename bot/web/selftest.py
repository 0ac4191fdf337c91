"""The back ends' self-test as data, so that the page runs the very same one."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from stega_core.model import selftest
from stega_core.model.arithmetic import Floats
from stega_core.model.backend import Step
from stega_core.model.bundle import Bundle, Template
from stega_core.model.weights import Weights


class _Recorder:
    """A back end that computes nothing, and notes what it is asked."""

    name = "recorder"

    def __init__(self) -> None:
        self.caches = 0
        self.passes: list[Sequence[Step[int]]] = []

    def start(self, weights: Weights) -> "_Recorder":
        self.weights = weights
        return self

    def new_cache(self) -> int:
        self.caches += 1
        return self.caches - 1

    def copy_cache(self, cache: int, length: int) -> int:
        raise NotImplementedError("the page has no way to replay this")

    def forward(self, steps: Sequence[Step[int]]) -> list[Floats]:
        self.passes.append(steps)
        return [np.zeros((step.rows, 1), np.float32) for step in steps]


def recorded() -> tuple[bytes, dict[str, Any]]:
    """Its weights as a model's file, and its passes with their hash."""
    recorder = _Recorder()
    selftest.probe(recorder.start)
    positions = max(step.position + len(step.tokens) for steps in recorder.passes for step in steps)
    shape, arrays = recorder.weights.shape, recorder.weights.arrays
    weights = Weights(shape, {**arrays, "rotary": arrays["rotary"][:positions]})
    return b"".join(Bundle(weights, "{}", Template([], [], 0)).chunks()), {
        "expected": selftest.EXPECTED,
        "caches": recorder.caches,
        "positions": positions,
        "passes": [list(map(asdict, steps)) for steps in recorder.passes],
    }

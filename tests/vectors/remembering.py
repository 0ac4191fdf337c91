"""A back end that computes each position of each text once, since the vectors share their texts."""

from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq

import numpy as np

from stega_core.model.backend import Step


@dataclass
class Sequence:
    tokens: tuple = ()


class Remembering:
    """Every row of logits that it gives came from `backend`, for exactly those tokens."""

    def __init__(self, backend):
        self.name, self._backend = backend.name, backend
        self._rows, self._caches = {}, {}

    def new_cache(self):
        return Sequence()

    def copy_cache(self, cache, length):
        return replace(cache, tokens=cache.tokens[:length])

    def forward(self, steps):
        return [self._logits(step) for step in steps]

    def _logits(self, step):
        tokens = step.cache.tokens = (*step.cache.tokens[: step.position], *step.tokens)
        ends = range(len(tokens) - step.rows + 1, len(tokens) + 1)
        if lacking := [end for end in ends if tokens[:end] not in self._rows]:
            self._compute(tokens, lacking[0])
        elif not ends and all(known[: len(tokens)] != tokens for known in self._caches):
            self._compute(tokens, len(tokens) + 1)
        rows = np.array([self._rows[tokens[:end]] for end in ends], np.float32)
        return rows.reshape(step.rows, self._vocabulary)

    def _compute(self, tokens, first):
        shared = {known: sum(takewhile(bool, map(eq, known, tokens))) for known in self._caches}
        nearest = max(shared, key=shared.get, default=())
        kept = min(shared.get(nearest, 0), first - 1)
        if not kept:
            cache = self._backend.new_cache()
        elif kept == len(nearest):
            cache = self._caches.pop(nearest)
        else:
            cache = self._backend.copy_cache(self._caches[nearest], kept)
        [rows] = self._backend.forward([Step(cache, kept, tokens[kept:], len(tokens) - first + 1)])
        self._caches[tokens], self._vocabulary = cache, rows.shape[1]
        self._rows |= {tokens[:end]: row for end, row in enumerate(rows, first)}

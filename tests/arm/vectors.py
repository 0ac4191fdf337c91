"""Reads the frozen vectors with every forward pass on an emulated Arm CPU."""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from stega_core import Model
from stega_core.model.backend import Step
from stega_core.model.engine import Engine
from stega_core.model.loading import load_bundle
from tests import vectors
from tests.arm.emulated import CPUS, Emulated, build


@dataclass
class _Sequence:
    cache: object
    tokens: list = field(default_factory=list)
    fed: int = 0


class Remembering:
    """Many vectors share a story, and emulation is slow. So no row of logits is computed twice."""

    def __init__(self, backend):
        self.name, self._backend, self._rows, self.tokens = backend.name, backend, {}, 0

    def new_cache(self):
        return _Sequence(self._backend.new_cache())

    def copy_cache(self, sequence, length):
        self._feed(sequence, 0)
        copy = self._backend.copy_cache(sequence.cache, length)
        return _Sequence(copy, sequence.tokens[:length], length)

    def _feed(self, sequence, rows):
        start, sequence.fed = sequence.fed, len(sequence.tokens)
        self.tokens += sequence.fed - start
        step = Step(sequence.cache, start, sequence.tokens[start:], rows)
        return self._backend.forward([step])[0] if step.tokens else []

    def forward(self, steps):
        return [self._logits(step) for step in steps]

    def _logits(self, step):
        sequence = step.cache
        tokens = sequence.tokens = [*sequence.tokens[: step.position], *step.tokens]
        sequence.fed = min(sequence.fed, step.position)
        keys = [tuple(tokens[: len(tokens) - back]) for back in reversed(range(step.rows))]
        if not all(key in self._rows for key in keys):
            self._rows.update(zip(keys, self._feed(sequence, step.rows), strict=True))
        rows = np.array([self._rows[key] for key in keys], np.float32)
        return rows.reshape(step.rows, self._backend.vocabulary)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", choices=CPUS)
    parser.add_argument("names", nargs="*", help="of vectors; by default, all")
    options, failures = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        program = build(options.path, Path(folder, "server"))

        @cache
        def model_named(name):
            model = Model(name, bundle := load_bundle(name))
            model.engine = Engine(Remembering(Emulated(bundle.weights, options.path, program)))
            return model

        known = vectors.load()
        for name in options.names or known:
            model, began = model_named(known[name]["model"]), time.monotonic()
            before = model.engine.backend.tokens
            passed = vectors.outcome(model, known[name]) == known[name]["expected"]
            failures += not passed
            cost = (
                f"{model.engine.backend.tokens - before} tokens, {time.monotonic() - began:.0f} s"
            )
            print("ok  " if passed else "FAIL", model.backend, name, f"({cost})", flush=True)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()

"""Arm instructions for each token read and written, against the first release's portable kernel.

`python -m tests.arm.instructions FOLDER`, where FOLDER is a checkout of that release. The network
is a thirty-second of the default model: one of its 32 layers, and that share of its vocabulary.
"""

import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from stega_core import DEFAULT_MODEL
from stega_core.model.backend import Step
from stega_core.model.engine import PASS_TOKENS
from stega_core.model.loading import load_bundle
from stega_core.model.weights import Weights
from tests.arm.emulated import CPUS, Emulated, build

POSITION = 96
"""Of the first token counted. Attention's work grows with it."""


def one_layer():
    whole = load_bundle(DEFAULT_MODEL).weights
    shape = replace(whole.shape, layers=1, vocabulary=whole.shape.vocabulary // whole.shape.layers)
    arrays = {
        name: array[: shape.vocabulary] if name.startswith("embedding") else array
        for name, array in whole.arrays.items()
    }
    return Weights(shape, arrays), whole.shape.layers


def _count(log):
    """QEMU lists each block's instructions as it translates it, and then each time it is run."""
    sizes, size, total = {}, 0, 0
    with open(log, "rb") as lines:
        for line in lines:
            if line.startswith(b"Trace"):
                if size:
                    sizes[line], size = size, 0
                total += sizes[line]
            else:
                size += bool(re.match(rb"0x[0-9a-f]+:", line))
    return total


def instructions(weights, path, program, tokens, **settings):
    """Of a whole run that takes this many tokens in one pass."""
    log = program.with_suffix(".log")
    os.mkfifo(log)
    with ThreadPoolExecutor(1) as pool:
        counting = pool.submit(_count, log)
        options = "-d", "in_asm,exec,nochain", "-D", log
        backend = Emulated(weights, path, program, options=options, **settings)
        cache = backend.new_cache()
        if tokens:
            backend.forward([Step(cache, POSITION, range(100, 100 + tokens), tokens)])
        backend.close()
    log.unlink()
    return counting.result()


if __name__ == "__main__":
    (weights, layers), first = one_layer(), None
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "server")
        for name in ("released", *reversed(CPUS)):
            path, settings = ("portable", {"group": 2}) if name == "released" else (name, {})
            build(path, program, **({"root": Path(sys.argv[1])} if name == "released" else {}))
            idle, one, many = (
                instructions(weights, path, program, n, **settings) for n in (0, 1, PASS_TOKENS)
            )
            read, written = layers * (many - idle) / PASS_TOKENS, layers * (one - idle)
            first = first or (read, written)
            print(
                f"{name:10}reading {read / 1e6:6.1f} million ({read / first[0]:.3f})   "
                f"writing {written / 1e6:6.1f} million ({written / first[1]:.3f})",
                flush=True,
            )

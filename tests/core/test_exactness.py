"""The real model's logits: the same bits on every path, and close to the original's."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from stega_core import SMALL_MODEL
from stega_core.model.backend import Step
from stega_core.model.loading import load_bundle
from stega_core.model.native import Native
from stega_core.model.reference import Reference
from stega_lab.bench.isa import ISA_LIMITS
from tests.conftest import sha256

PROBE = """
import torch
from tests.core.test_exactness import hashes_of
print(torch.backends.cpu.get_cpu_capability(), *hashes_of("reference", 2))
"""


def hashes_of(name, threads):
    """Of a few tokens' logits, taken at once and in two passes."""
    weights, tokens = load_bundle(SMALL_MODEL).weights, [9714, 582, 3163, 28]
    backend = Reference(weights) if name == "reference" else Native(weights, name, threads)
    torch.set_num_threads(threads)
    whole, parts = backend.new_cache(), backend.new_cache()
    at_once, first = backend.forward([Step(whole, 0, tokens, 4), Step(parts, 0, tokens[:3], 3)])
    [last] = backend.forward([Step(parts, 3, tokens[3:], 1)])
    return {sha256(x.tobytes()).hex() for x in (at_once, np.concatenate([first, last]))}


def probe(variables):
    polite = {"OMP_WAIT_POLICY": "passive"}  # Other tests share the cores, so threads mustn't spin.
    command, root = [sys.executable, "-c", PROBE], Path(__file__).parents[2]
    environment = os.environ | polite | variables
    return subprocess.check_output(command, cwd=root, env=environment, text=True).split()


def test_logits_are_identical_across_threads_passes_and_instruction_sets(paths):
    found = [hashes_of(name, 1) for name in (*paths, "reference")]
    [expected] = hashes_of(paths[0], 2).union(*found)
    torch.set_num_threads(1)
    if platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("torch has only one path on this CPU")
    assert probe(ISA_LIMITS["avx2"]) == ["AVX2", expected]
    assert probe(ISA_LIMITS["default"]) == ["DEFAULT", expected]


def test_the_exact_model_stays_close_to_the_original(model):
    from stega_lab.measure import divergence  # Not above: the probes have no use for transformers.

    tokens, bits = divergence.mean_divergence(model, SMALL_MODEL, 150)
    assert tokens >= 100
    assert 0 < bits <= 0.02

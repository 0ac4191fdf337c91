"""The real model's logits: the same bits on every path, and close to the original's."""

import json
import os
import platform
import subprocess
import sys

import pytest

from bot.bench.isa import ISA_LIMITS
from stega_core import SMALL_MODEL
from tests.measure import divergence

PROBE = """
import json, sys
import numpy as np
import torch
from stega_core import SMALL_MODEL, load_model
from stega_core.hashing import sha256
from stega_core.model.backend import Step

hashes = set()
for name in sys.argv[1:]:
    for threads in (1, 2):
        model = load_model(SMALL_MODEL, backend=name, threads=threads)
        backend, tokens = model.engine.backend, model.encode("Late one night, Ada heard a knock.")
        [at_once] = backend.forward([Step(backend.new_cache(), 0, tokens, len(tokens))])
        cache = backend.new_cache()
        singly = [backend.forward([Step(cache, i, [t], 1)])[0] for i, t in enumerate(tokens)]
        hashes |= {sha256(x.tobytes()).hex() for x in (at_once, np.concatenate(singly))}
print(json.dumps([torch.backends.cpu.get_cpu_capability(), *hashes]))
"""


def probe(variables, *backends):
    command = [sys.executable, "-c", PROBE, *backends]
    polite = {"OMP_WAIT_POLICY": "passive"}  # Other tests share the cores, so threads mustn't spin.
    return json.loads(subprocess.check_output(command, env=os.environ | polite | variables))


def test_logits_are_identical_across_threads_passes_and_instruction_sets(model, paths):
    _, *hashes = probe({}, "reference", *paths)
    assert len(hashes) == 1
    if platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("torch has only one path on this CPU")
    assert probe(ISA_LIMITS["avx2"], "reference") == ["AVX2", *hashes]
    assert probe(ISA_LIMITS["default"], "reference") == ["DEFAULT", *hashes]


def test_the_exact_model_stays_close_to_the_original(model):
    tokens, bits = divergence.mean_divergence(model, SMALL_MODEL, 2000)
    assert tokens >= 2000
    assert 0 < bits <= 0.02

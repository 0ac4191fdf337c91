from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from stega_core import BACKENDS, DEFAULT_MODEL, SMALL_MODEL, load_model
from tests import vectors

SLOW = ("several compression windows",)
"""Hundreds of passes, which take minutes without the vector kernels."""


def check(source, backend, skip=()):
    chosen = {n: v for n, v in vectors.load().items() if v["model"] == source and n not in skip}
    assert chosen
    read = partial(vectors.outcome, load_model(source, backend=backend, threads=1))
    with ThreadPoolExecutor(6) as pool:
        found = dict(zip(chosen, pool.map(read, chosen.values()), strict=True))
    assert found == {name: vector["expected"] for name, vector in chosen.items()}


@pytest.mark.parametrize("backend", BACKENDS[1:])
def test_the_vectors_pass_on_each_back_end(backend, request):
    if backend != "reference" and backend not in request.getfixturevalue("paths"):
        pytest.skip(f"this CPU has no {backend}")
    check(SMALL_MODEL, backend, skip=SLOW if backend in ("portable", "reference") else ())


def test_the_default_models_vector_passes():
    check(DEFAULT_MODEL, "auto")

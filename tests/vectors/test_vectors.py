from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from stega_core import BACKENDS, DEFAULT_MODEL, SMALL_MODEL, load_model
from tests import vectors
from tests.vectors import make

FEW = ("compact, not English", "cut short", "2: default profile", "2: cut short")
"""For all but the fastest back end. `python -m tests.vectors BACKEND` runs every vector."""


def check(source, backend, only=None):
    chosen = {
        n: v for n, v in vectors.load().items() if v["model"] == source and n in (only or [n])
    }
    assert chosen
    read = partial(vectors.outcome, load_model(source, backend=backend, threads=1))
    with ThreadPoolExecutor(6) as pool:
        found = dict(zip(chosen, pool.map(read, chosen.values()), strict=True))
    assert found == {name: vector["expected"] for name, vector in chosen.items()}


@pytest.mark.parametrize("backend", BACKENDS[1:])
def test_the_vectors_pass_on_each_back_end(backend, model, request):
    if backend != "reference" and backend not in request.getfixturevalue("paths"):
        pytest.skip(f"this CPU has no {backend}")
    check(SMALL_MODEL, backend, None if backend == model.backend else FEW)


def test_format_1_is_still_written_as_it_was_frozen(model):
    frozen = vectors.load()
    assert make.with_row(model, make.SECRET, version=1) == frozen["default profile"]
    assert make.with_passphrase(model, make.SECRET, version=1) == frozen["passphrase"]


def test_the_default_models_vectors_pass():
    check(DEFAULT_MODEL, "auto")

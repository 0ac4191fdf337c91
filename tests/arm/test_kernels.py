import os
import shutil
from functools import cache, partial
from random import Random

import numpy as np
import pytest

from stega_core.errors import BackendUnavailable
from stega_core.model import native, selftest
from stega_core.model.backend import Step
from stega_core.model.weights import Shape
from tests.arm.emulated import CLANG, GCC, Emulated, build

ARM = ["i8mm", "dotprod", "neon"]


@pytest.fixture(scope="module")
def program(tmp_path_factory, paths):
    folder = tmp_path_factory.mktemp("arm")

    @cache
    def program(path, compiler=GCC):
        for tool in ("qemu-aarch64", *GCC, compiler[0]):
            if not shutil.which(tool):
                (pytest.fail if os.getenv("CI") == "true" else pytest.skip)(f"{tool} is missing")
        return build(path, folder / f"{path}-{compiler[0]}", compiler)

    return program


@pytest.mark.parametrize("compiler", [GCC, CLANG], ids=["gcc", "clang"])
@pytest.mark.parametrize("path", ARM)
def test_each_path_passes_the_self_test_on_its_oldest_cpu(program, path, compiler):
    selftest.prove(path, partial(Emulated, path=path, program=program(path, compiler), threads=2))


@pytest.mark.parametrize(("path", "cpu"), [("i8mm", "neoverse-n1"), ("dotprod", "cortex-a72")])
def test_a_cpu_without_the_instructions_says_so(program, path, cpu):
    with pytest.raises(BackendUnavailable, match="can't run"):
        selftest.prove(path, partial(Emulated, path=path, program=program(path), cpu=cpu))


@pytest.mark.parametrize("width", [1, 7, 8, 10, 20, 31, 2055])
def test_every_remainder_of_a_width_gives_this_machines_bits(program, paths, width):
    rng = Random(width)
    shape = Shape(width, rng.randint(1, 40), 3, 1, rng.choice([2, 6, 34]), 2, 9, 1e-5)
    weights, tokens = selftest.extreme_weights(shape, width), rng.choices(range(9), k=11)

    def logits(backend):
        return backend.forward([Step(backend.new_cache(), 0, tokens, 7)])

    expected = logits(native.Native(weights, paths[0], 1))
    for path in ARM:
        np.testing.assert_array_equal(
            logits(Emulated(weights, path, program(path))), expected, path
        )

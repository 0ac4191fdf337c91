"""The kernels against the torch reference, on seeded networks built to be hard."""

import logging
from ctypes import c_int
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pytest

from stega_core.errors import BackendUnavailable
from stega_core.model import arithmetic, lookahead, native, selection, selftest
from stega_core.model.arithmetic import CONTEXT
from stega_core.model.backend import Step
from stega_core.model.reference import Reference
from stega_core.model.selftest import extreme_weights
from stega_core.model.weights import Shape

SMALL = Shape(
    hidden=12, inner=20, heads=2, kv_heads=1, head_size=6, layers=2, vocabulary=40, epsilon=1e-5
)


def logits_of(backend, tokens, cuts):
    cache, found = backend.new_cache(), []
    for start, end in zip([0, *cuts], [*cuts, len(tokens)], strict=True):
        found += backend.forward([Step(cache, start, tokens[start:end], end - start)])
    logits = np.concatenate(found)
    assert np.isfinite(logits).all()
    return logits


@pytest.mark.parametrize("seed", range(25))
def test_odd_sizes_and_extreme_values_give_the_references_bits(seed, paths):
    rng = Random(seed)
    kv_heads = rng.randint(1, 3)
    shape = Shape(
        hidden=rng.choice([1, 7, 31, 33, 100, 2049]),
        inner=rng.choice([1, 15, 65, 2047, 4099]),
        heads=kv_heads * rng.randint(1, 4),
        kv_heads=kv_heads,
        head_size=rng.choice([2, 6, 30, 34, 64, 128]),
        layers=rng.randint(1, 2),
        vocabulary=rng.randint(5, 70),
        epsilon=1e-5,
    )
    weights = extreme_weights(shape, seed)
    tokens = [rng.choice([0, 1, 1, 2, 3, rng.randrange(shape.vocabulary)]) for _ in range(70)]
    expected = logits_of(Reference(weights), tokens, [])
    for path in paths:
        backend = native.Native(weights, path, rng.randint(1, 3))
        cuts = sorted(rng.sample(range(1, len(tokens)), rng.randint(0, 20)))
        np.testing.assert_array_equal(logits_of(backend, tokens, cuts), expected, path)


@pytest.mark.parametrize("kind", ["alike", "varied"])
def test_the_longest_context_gives_the_references_bits(kind, paths):
    weights, rng = extreme_weights(SMALL, 1), Random(1)
    weights.arrays["rotary"][:] = [[1], [0]] if kind == "alike" else weights.arrays["rotary"]
    tokens = [1 if kind == "alike" else rng.randrange(SMALL.vocabulary) for _ in range(CONTEXT)]
    expected = logits_of(Reference(weights), tokens, list(range(512, CONTEXT, 512)))
    for path in paths:
        found = logits_of(native.Native(weights, path, 2), tokens, [1000, CONTEXT - 1])
        np.testing.assert_array_equal(found, expected, path)


@pytest.mark.parametrize(
    ("position", "tokens", "rows"),
    [(CONTEXT, [1], 1), (-1, [1], 1), (0, [40], 1), (0, [-1], 1), (0, [1], 2), (0, [], 0)],
)
def test_a_step_outside_the_model_never_reaches_the_kernels(position, tokens, rows, paths):
    backend = native.Native(extreme_weights(SMALL, 1), paths[0], 1)
    with pytest.raises(ValueError, match="outside"):
        backend.forward([Step(backend.new_cache(), position, tokens, rows)])


def test_logits_that_nobody_wants_change_nothing(paths):
    weights, tokens = extreme_weights(SMALL, 1), Random(1).choices(range(40), k=9)
    expected = logits_of(Reference(weights), tokens, [])
    for path in paths:
        backend = native.Native(weights, path, 2)
        caches = [backend.new_cache() for _ in range(3)]
        assert not backend.forward([Step(caches[0], 0, tokens[:5], 0)])[0].size
        steps = [Step(caches[0], 5, tokens[5:], 2), Step(caches[1], 0, tokens, 0)]
        found = backend.forward([*steps, Step(caches[2], 0, tokens, 9)])
        np.testing.assert_array_equal(np.concatenate(found), [*expected[-2:], *expected], path)


def test_no_steps_give_no_logits(paths):
    assert native.Native(extreme_weights(SMALL, 1), paths[0], 1).forward([]) == []


@pytest.mark.parametrize("distance", lookahead.DISTANCES)
def test_the_self_test_catches_a_fault_in_any_one_way_of_fetching(distance, paths):
    class Faulty(native.Native):
        def forward(self, steps):
            logits = super().forward(steps)
            applied = c_int.in_dll(native._library(), "stega_lookahead").value
            return [
                rows + (len(rows) == len(steps) == 1 and applied == distance) for rows in logits
            ]

    with pytest.raises(BackendUnavailable, match="failed its self-test"):
        selftest.prove("faulty", partial(Faulty, path=paths[0], threads=1))


@pytest.mark.parametrize("best", lookahead.DISTANCES)
def test_the_fastest_distance_stays_despite_stalls_drift_and_a_lucky_pass(best, monkeypatch):
    applied, now = [], [0.0]
    monkeypatch.setattr(lookahead, "perf_counter", lambda: now[0])
    chooser = lookahead.Lookahead(applied.append)
    for count in range(100):
        with chooser.timing():
            seconds = (1.0 if applied[-1] == best else 1.1) * (1 + count / 500)
            now[0] += 0.5 if count == 3 else seconds + 5 * (count % 7 == 0)
    assert set(applied) == set(lookahead.DISTANCES) and applied[-20:] == [best] * 20


def test_the_self_test_passes_the_reference_and_catches_one_wrong_scale():
    def spoilt(weights):
        scales = np.nextafter(weights.arrays["1.down.scales"], np.float32(1))
        return Reference(replace(weights, arrays={**weights.arrays, "1.down.scales": scales}))

    assert selftest.probe(Reference) == selftest.EXPECTED
    with pytest.raises(BackendUnavailable, match="failed its self-test"):
        selftest.prove("spoilt", spoilt)


def test_kernels_that_fail_the_self_test_yield_to_the_reference(monkeypatch, caplog, paths):
    forward = native.Native.forward
    monkeypatch.setattr(native.Native, "forward", lambda *a: [x + 1 for x in forward(*a)])
    with caplog.at_level(logging.WARNING):
        assert selection.start_backend(extreme_weights(SMALL, 1), "auto", 1).name == "reference"
    assert "failed its self-test" in caplog.text
    with pytest.raises(BackendUnavailable):
        selection.start_backend(extreme_weights(SMALL, 1), paths[0], 1)


def test_one_kernel_that_fails_the_self_test_yields_to_the_next(monkeypatch, caplog, paths):
    forward = native.Native.forward

    def faulty(backend, steps):
        wrong = backend.name == paths[0] and len(steps[0].tokens) == 16
        return [rows + wrong for rows in forward(backend, steps)]

    monkeypatch.setattr(native.Native, "forward", faulty)
    with caplog.at_level(logging.WARNING):
        chosen = selection.start_backend(extreme_weights(SMALL, 1), "auto", 1)
    assert chosen.name == [*paths, "reference"][1]
    assert f"The {paths[0]} back end failed its self-test" in caplog.text


def test_exp2_and_the_rotary_table_are_close_to_the_real_functions():
    x = np.linspace(-39, 39, 100_001, dtype=np.float32)
    np.testing.assert_allclose(arithmetic.exp2(x), 2.0 ** x.astype(float), rtol=4e-6)
    angles = np.arange(CONTEXT)[:, None] * 1e5 ** (-np.arange(4) / 4)
    real = np.stack([np.cos(angles), np.sin(angles)], 1)
    np.testing.assert_allclose(arithmetic.rotary_table(1e5, 8), real, atol=2**-23)

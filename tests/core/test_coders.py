"""The coders see only integer tables, so none of this needs a model."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from stega_core.coders import Arithmetic, Filtered
from stega_core.coders.embedding import Embedder, Extractor
from stega_core.coders.information import divergence_from_uniform, surprisal
from stega_core.coders.interval import MAX_CANDIDATES, Interval, Point, bounds_of
from stega_core.coders.trees import FixedLength, VariableLength

CODERS = [
    Arithmetic(),
    FixedLength(),
    VariableLength(),
    Filtered(FixedLength(), 1.0),
    Filtered(VariableLength(), 0.5),
]


def table(rng):
    """From one candidate to hundreds, and from flat to as steep as the model's tables get."""
    size = rng.choice([1, 1, 2, 3, 8, 8, 64, 256])
    top = rng.choice([1, 4, 1000, 2**30 + 1])
    steepness = rng.choice([0, 1, 8, 60])
    return sorted((1 + int(top * rng.random() ** steepness) for _ in range(size)), reverse=True)


@pytest.mark.parametrize("coder", CODERS, ids=repr)
def test_any_message_comes_back_from_its_choices(coder):
    rng, tables = Random(1), 0
    for _ in range(20):
        size = rng.randint(1, 24)
        middle = b"\x80".ljust(size, b"\0"), b"\x7f".ljust(size, b"\xff")
        for message in (bytes(size), b"\xff" * size, *middle, rng.randbytes(size)):
            embedder, extractor = Embedder(coder, message, rng), Extractor(coder)
            while not embedder.done:
                assert not extractor.holds(size)
                weights, tables = table(rng), tables + 1
                assert extractor.follow(weights, embedder.choose(weights))
            candidates = list(extractor.messages(size))
            assert message in candidates
            assert len(candidates) <= MAX_CANDIDATES
            extractor.follow([5, 3], 1)
            assert list(extractor.messages(size)) == candidates, "the tail must not matter"
    assert tables > 2000


def test_the_points_on_both_sides_of_each_edge_choose_neighbours():
    rng = Random(2)
    for _ in range(2000):
        bounds = bounds_of(table(rng))
        index = rng.randrange(len(bounds) - 1)
        start, end = (2**64 * int(bounds[i]) // int(bounds[-1]) for i in (index, index + 1))
        expected = {start - 1: index - 1, start: index, end - 1: index, end: index + 1}
        for value, choice in expected.items():
            if 0 <= value < 2**64:
                assert Point(value.to_bytes(8), lambda bits: 0).choose(bounds) == choice


def test_the_candidates_intervals_tile_their_parent():
    def ends(interval):
        return [Fraction(interval.low + w, 2**interval.bits) for w in (0, interval.width)]

    rng, interval = Random(3), Interval()
    for _ in range(300):
        bounds = bounds_of(table(rng)[:8])
        children = [interval.narrow(bounds, i) for i in range(len(bounds) - 1)]
        starts, stops = zip(*map(ends, children), strict=True)
        assert [starts[0], stops[-1]] == ends(interval)
        assert starts[1:] == stops[:-1]
        assert all(child.width >= 2**64 for child in children)
        interval = rng.choice(children)


def test_a_single_candidate_carries_nothing():
    embedder = Embedder(Arithmetic(), b"ab", Random(4))
    assert [embedder.choose([2**30]) for _ in range(100)] == [0] * 100
    assert (embedder.bits, embedder.done) == (0, False)


def chi_square(coder):
    """Of three choices in a row from a one-byte message, so the bits after it count too."""
    rng, weights, trials = Random(5), [50, 30, 15, 5], 20_000
    seen = Counter()
    for _ in range(trials):
        embedder = Embedder(coder, rng.randbytes(1), rng)
        seen[tuple(embedder.choose(weights) for _ in range(6))[3:]] += 1
    shares = {run: math.prod(weights[i] / 100 for i in run) for run in product(range(4), repeat=3)}
    return sum((seen[run] - trials * p) ** 2 / (trials * p) for run, p in shares.items())


def test_arithmetic_choices_follow_the_table_and_the_trees_do_not():
    critical = 103.4  # 63 degrees of freedom, p = 0.001.
    assert chi_square(Arithmetic()) < critical < chi_square(VariableLength())


def test_the_trees_have_the_papers_shapes():
    weights = [40, 20, 15, 15, 6, 4]
    assert FixedLength().shares(weights) == [1, 1, 1, 1]
    assert VariableLength().shares(weights) == [8, 2, 2, 2, 1, 1]
    assert not Extractor(FixedLength()).follow(weights, 4)


def test_the_filter_admits_only_flat_tables():
    coder = Filtered(FixedLength(), 1.0)
    assert coder.shares([30, 25, 25, 20]) == [1, 1, 1, 1]
    assert coder.shares([97, 1, 1, 1]) is None


def test_the_integer_logarithms_agree_with_the_real_ones():
    rng = Random(6)
    for _ in range(300):
        weights = table(rng)[:8]
        shares = [weight / sum(weights) for weight in weights]
        divergence = sum(p * math.log2(p * len(shares)) for p in shares)
        assert divergence_from_uniform(weights) == pytest.approx(divergence, abs=1 / 255)
        assert surprisal(weights, 0) == pytest.approx(-math.log2(shares[0]), abs=1 / 255)


def test_the_shortest_bytes_repeat_the_choices():
    rng = Random(7)
    for _ in range(300):
        steps = [bounds_of(table(rng)) for _ in range(rng.randint(1, 10))]
        choices, interval = [rng.randrange(len(bounds) - 1) for bounds in steps], Interval()
        for bounds, index in zip(steps, choices, strict=True):
            interval = interval.narrow(bounds, index)
        point = Point(interval.shortest_bytes(), lambda bits: 0)
        assert [point.choose(bounds) for bounds in steps] == choices

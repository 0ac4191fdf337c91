"""Requests share forward passes, and never notice."""

import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from random import Random

import numpy as np
import pytest

from stega_core import hide, reveal
from stega_core.model.engine import PASS_COST, PASS_TOKENS, Engine, Feed, aside


class Recording:
    """The real back end, with a note of each pass's size."""

    def __init__(self, backend):
        self._backend, self.sizes = backend, []

    def __getattr__(self, name):
        return getattr(self._backend, name)

    def forward(self, steps):
        self.sizes.append(len(steps))
        return self._backend.forward(steps)


def greedy(first, count, each_step=lambda: None):
    rows, feed = [], Feed([first], prefix=(1, 2, 3))
    for _ in range(count):
        rows.append((yield feed)[0].copy())
        feed = Feed([int(rows[-1].argmax())])
        each_step()
    return np.array(rows)


def test_a_story_does_not_depend_on_its_batch(model, key, secret, newer):
    with ThreadPoolExecutor(3) as pool:
        batch = list(pool.map(lambda n: hide(model, key, secret, rng=Random(n)), range(1, 4)))
    assert batch[0] == [newer]
    assert len({stories[0].text for stories in batch}) == 3


def test_the_logits_after_a_prefix_are_computed_once(model):
    def rows_of(*feeds):
        rows = []
        for feed in feeds:
            rows += [*(yield feed)]
        return np.array(rows)

    [expected] = model.engine.run([rows_of(Feed([1, 2, 3, 4, 5], 3))])
    engine = Engine(Recording(model.engine.backend))
    at_once = rows_of(Feed([4, 5], 3, prefix=(1, 2, 3)))
    in_turn = rows_of(Feed([], prefix=(1, 2, 3)), Feed([4, 5], 2))
    np.testing.assert_array_equal(engine.run([at_once, in_turn]), [expected] * 2)
    passes = len(engine.backend.sizes)
    [alone] = engine.run([rows_of(Feed([], prefix=(1, 2, 3)))])
    np.testing.assert_array_equal(alone, expected[:1])
    assert len(engine.backend.sizes) == passes
    for wrong in (Feed([]), Feed([], prefix=()), Feed([], 0, (1, 2)), Feed([], 2, (1, 2))):
        with pytest.raises(ValueError, match="the feed is empty"):
            engine.run([rows_of(wrong)])


def test_a_job_joins_and_leaves_while_another_runs(model):
    alone = [model.engine.run([greedy(first, 4)])[0] for first in (500, 600)]
    engine, begun, left = (
        Engine(Recording(model.engine.backend)),
        *(threading.Event() for _ in "ab"),
    )

    def until_the_other_has_left():
        rows = yield from greedy(500, 4, begun.set)
        while not left.is_set():
            yield Feed([7], prefix=())
        return rows

    with ThreadPoolExecutor() as pool:
        long = pool.submit(engine.run, [until_the_other_has_left()])
        begun.wait()
        [short] = engine.run([greedy(600, 4)])
        left.set()
        np.testing.assert_array_equal([*long.result(), short], alone)
    assert engine.backend.sizes.count(2) == 4


def test_a_call_with_many_jobs_leaves_room_for_another(model):
    engine, begun, steps = Engine(model.engine.backend, max_jobs=3), threading.Event(), []

    def step():
        steps.append(None)
        begun.set()

    with ThreadPoolExecutor() as pool:
        long = pool.submit(engine.run, [greedy(500 + n, 1000, step) for n in range(5)])
        begun.wait()
        engine.run([greedy(600, 2)])
        assert len(steps) < 1000
        engine.cancel_all()
        with pytest.raises(CancelledError):
            long.result()


class Counting:
    """A back end with no model, whose clock is the work that it has done."""

    def __init__(self):
        self.work = 0

    def new_cache(self):
        return []

    def forward(self, steps):
        self.work += PASS_COST + sum(len(step.tokens) for step in steps)
        time.sleep(0)
        return [np.zeros((step.rows, 1), np.float32) for step in steps]


@pytest.mark.parametrize(("jobs", "size"), [(52, 1), (52, 256), (1, 256), (1, 2000)])
def test_a_short_call_beside_eight_long_ones_takes_little_longer_and_starves_none(jobs, size):
    engine = Engine(Counting())

    def endless():
        while True:
            yield Feed([0] * size)

    def short():
        began = engine.backend.work
        for count in (64, 50, *[1] * 15):  # A story is read, and its secret unpacked.
            yield Feed([0] * count)
        return engine.backend.work - began

    [idle] = engine.run([short()])
    with ThreadPoolExecutor(8) as pool:
        for caller in range(8):
            pool.submit(engine.run, [endless() for _ in range(jobs)], long=True)
            while len(engine._calls) <= caller:
                time.sleep(0)
        waits = engine.run([short()]) + engine.run([short()])
        engine.cancel_all()
    assert idle < min(waits) <= max(waits) + PASS_TOKENS <= 3 * idle


def test_a_feed_may_take_back_tokens_span_passes_and_wait_for_work_aside(model):
    tokens = list(range(500, 505 + PASS_TOKENS))

    def straight():
        return (yield Feed(tokens, 8))

    def winding():
        yield Feed([*tokens[:-8], 7, 8, 9])
        assert (yield from aside(threading.current_thread)) is caller
        return (yield Feed(tokens[-8:], 8, back=3))

    caller = threading.current_thread()
    np.testing.assert_array_equal(*model.engine.run([straight(), winding()]))


def test_raising_from_progress_cancels_a_reveal(model, key, story):
    with pytest.raises(ZeroDivisionError):
        reveal(model, [key], story.text, [story.row], progress=lambda share: 1 / 0)


def test_one_calls_failure_spares_the_others(model):
    with ThreadPoolExecutor() as pool:
        sound = pool.submit(model.engine.run, [greedy(500, 8)])
        with pytest.raises(ZeroDivisionError):
            model.engine.run([greedy(600, 3, lambda: 1 / 0)])
        assert len(sound.result()[0]) == 8


def test_raising_from_progress_cancels_a_hide(model, key, secret):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.1:
            raise CancelledError

    with pytest.raises(CancelledError):
        hide(model, key, secret, progress=progress)
    assert shares == sorted(shares)
    assert shares[-1] < 0.3


def test_a_back_end_that_gives_the_wrong_shape_fails_the_call_and_not_the_engine(tiny, monkeypatch):
    def job():
        yield Feed([5] * (PASS_TOKENS + 1))

    shapes = iter([(0,), (1, 2)])
    with monkeypatch.context() as patch:
        patch.setattr(tiny.engine.backend, "forward", lambda steps: [np.zeros(next(shapes))])
        with pytest.raises(ValueError, match="dimension"):
            tiny.engine.run([job()])
    assert tiny.engine.run([job()]) == [None]

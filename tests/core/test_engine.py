"""Requests share forward passes, and never notice."""

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from random import Random

import numpy as np
import pytest

from stega_core import hide
from stega_core.hiding import hide_with
from stega_core.model.engine import Engine, Feed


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


def test_a_story_does_not_depend_on_its_batch(model, key, secret, story):
    with ThreadPoolExecutor(4) as pool:
        batch = list(pool.map(lambda n: hide_with(Random(n), model, key, secret), range(1, 5)))
    assert batch[0] == [story]
    assert len({stories[0].text for stories in batch}) == 4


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

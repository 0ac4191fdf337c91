"""Several models within a limit on memory, on tiny seeded ones in a real cache."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from click.testing import CliRunner

from bot.cli import stega
from stega_core import (
    DEFAULT_MODEL,
    SMALL_MODEL,
    errors,
    hide_with_passphrase,
    reveal_with_passphrase,
)
from stega_core.model import load_model, selection
from stega_core.model.convert import convert
from stega_core.model.engine import Feed
from stega_core.model.loading import stored_file
from stega_core.model.pins import MULTILINGUAL_MODEL, PINS
from stega_core.model.shelf import Shelf
from tests.core.families import save_model


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """A cache, the three models' names, and the size of each."""
    root = tmp_path_factory.mktemp("shelf")
    names = [str(root / name) for name in "abc"]
    (root / "cache").mkdir()
    for seed, name in enumerate(names):
        save_model("llama", root / name, seed)
        bundle = convert(root / name)
        bundle.save(stored_file(name, root / "cache"))
    return root / "cache", names, bundle.weights.size


@pytest.fixture
def shelf_for(stock, monkeypatch):
    cache, names, size = stock
    monkeypatch.setattr(selection, "prove", lambda *_: None)
    return lambda count: Shelf(names, cache_dir=cache, threads=1, memory=int(count * size))


def touch(shelf, name):
    def job():
        return (yield Feed([1, 2]))

    with shelf.use(name) as model:
        model.engine.run([job()])
        return weakref.ref(model)


def test_the_idle_model_used_longest_ago_is_dropped_and_freed(shelf_for):
    shelf = shelf_for(2)
    a, b, c = shelf.names
    assert shelf.loaded() == []
    first, second, again = (touch(shelf, name) for name in (None, b, a))
    assert first() is again() is not None
    touch(shelf, c)
    gc.collect()
    assert shelf.loaded() == [a, c] and second() is None


def test_a_model_waits_for_one_in_use_and_newcomers_wait_behind_it(shelf_for):
    shelf, order = shelf_for(1), []
    a, b, _ = shelf.names

    def note(name):
        with shelf.use(name):
            order.append(name)

    with ThreadPoolExecutor() as pool, shelf.use(a):
        waiting = pool.submit(note, b)
        while not shelf._queue:
            assert not waiting.done()
        with pytest.raises(TimeoutError):
            pool.submit(note, a).result(0.1)
        assert shelf.loaded() == [a]
    assert order == [b, a]


def test_no_wait_is_endless(shelf_for):
    shelf = shelf_for(0.5)
    a, b, c = shelf.names
    with shelf.use(a), shelf.use(b), shelf.use(a):
        assert set(shelf.loaded()) == {a, b}
    touch(shelf, c)
    assert shelf.loaded() == [c]


def test_many_threads_keep_within_the_limit_and_keep_their_models(shelf_for):
    shelf, start = shelf_for(2), threading.Barrier(6)

    def work(seed):
        start.wait()
        for name in Random(seed).choices(shelf.names, k=15):
            with shelf.use(name) as model:
                touch(shelf, name)
                assert model.fingerprint == shelf.fingerprint(name)
                assert name in shelf.loaded() and len(shelf.loaded()) <= 2

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


def test_a_failed_load_leaves_the_shelf_usable(stock):
    cache, names, size = stock
    shelf = Shelf(names, cache_dir=cache, backend="none", memory=size)
    for _ in range(2):
        with pytest.raises(errors.BackendUnavailable):
            touch(shelf, None)
    shelf.add(load_model(names[1], cache_dir=cache, threads=1))
    assert touch(shelf, names[1])().name == names[1]


def test_a_model_that_will_not_load_hides_no_story_of_another(model, tmp_path, stretches):
    [text] = hide_with_passphrase(model, "pass", b"x", rng=Random(1))
    shelf = Shelf([str(tmp_path)], cache_dir=tmp_path)
    with pytest.raises(errors.UnsupportedModel):
        reveal_with_passphrase(shelf, "pass", text)
    shelf.add(model)
    assert reveal_with_passphrase(shelf, "pass", text) == b"x"


def test_a_model_that_is_no_longer_named_is_found_by_its_fingerprint(stock, shelf_for):
    cache, (a, b, _), _ = stock
    old, shelf = shelf_for(3).fingerprint(a), Shelf([b, SMALL_MODEL], cache_dir=cache, threads=1)
    assert shelf.installed()[0] == b and len(shelf.installed()) == 3
    assert shelf.find(old[:8]) == shelf.find(old) in shelf.installed()
    assert shelf.find(PINS[MULTILINGUAL_MODEL].fingerprint) == MULTILINGUAL_MODEL
    assert shelf.find("0" * 64) is None
    assert shelf.loaded() == []
    with shelf.use(shelf.find(old)) as model, shelf.use(a) as same:
        assert model.fingerprint == old and same is model


def test_the_command_lists_what_is_downloaded_and_downloads(
    stock, shelf_for, tmp_path, monkeypatch
):
    cache, (a, *_), _ = stock
    monkeypatch.chdir(tmp_path)
    runner = CliRunner(env={"STEGA_CACHE_DIR": str(cache), "STEGA_MODEL": a})
    rows = {row.split()[0]: row for row in runner.invoke(stega, "models").stdout.splitlines()}
    assert " no " in rows[DEFAULT_MODEL] and " es " in rows[MULTILINGUAL_MODEL]
    assert " yes " in rows[a] and "In use" in rows[a] and len(rows) == 1 + len(PINS) + 3
    downloaded = runner.invoke(stega, ["models", "download", a])
    assert downloaded.stdout == f"{shelf_for(1).fingerprint(a)}\n"
    absent = runner.invoke(stega, ["models", "download", str(tmp_path / "absent")])
    assert absent.exit_code == 1 and "not a folder" in absent.stderr

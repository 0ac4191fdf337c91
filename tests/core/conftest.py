from random import Random

import pytest

from stega_core import StegaError, passphrase
from stega_core.hashing import sha256
from stega_core.hiding import hide_with
from stega_lab.measure.tiny import tiny_model


@pytest.fixture(scope="session")
def secret():
    return b"meet me at the old bridge at 9pm"


@pytest.fixture(scope="session")
def story(model, key, secret):
    """In format 1."""
    [story] = hide_with(Random(1), model, key, secret, version=1)
    return story


@pytest.fixture(scope="session")
def newer(model, key, secret):
    """In format 2."""
    [story] = hide_with(Random(1), model, key, secret)
    return story


@pytest.fixture(scope="session")
def tiny():
    return tiny_model()


@pytest.fixture(params=[1, 2], ids="format {}".format)
def version(request):
    return request.param


@pytest.fixture
def stretches(monkeypatch):
    """Puts a fast hash in the place of Argon2id, and lists its salts.

    It runs in line, so the parts of a secret take their turns at a seeded generator in one order.
    """
    salts = []

    def stretch(words, salt):
        salts.append(salt)
        return 2 * sha256(sha256(words), salt)

    def in_line(work):
        yield from ()
        return work()

    monkeypatch.setattr(passphrase, "stretch", stretch)
    monkeypatch.setattr(passphrase, "aside", in_line)
    return salts


@pytest.fixture
def work(tiny, monkeypatch):
    """Calls a function, and gives the tokens that the tiny model was fed, and its result."""
    forward, counts = tiny.engine.backend.forward, []

    def counting(steps):
        counts.append(sum(len(step.tokens) for step in steps))
        return forward(steps)

    def measure(function, *arguments):
        counts.clear()
        try:
            result = function(*arguments)
        except StegaError as error:
            result = type(error)
        return sum(counts), result

    monkeypatch.setattr(tiny.engine.backend, "forward", counting)
    return measure

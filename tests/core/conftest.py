import json
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from stega_core import StegaError, Story, hide, hide_with_passphrase, hiding
from stega_core.formats import CURRENT, FORMATS
from stega_core.keys import passphrase
from stega_lab.measure.tiny import tiny_model
from tests import vectors
from tests.conftest import sha256

OLD_STORIES = json.loads((Path(__file__).parent / "old_stories.json").read_bytes())
"""The tiny model wrote them, in formats that are only read."""


@pytest.fixture(scope="session")
def secret():
    return b"meet me at the old bridge at 9pm"


@pytest.fixture(scope="session")
def story():
    """Of that secret, in format 1."""
    vector = vectors.load()["default profile"]
    return Story(vector["text"], vectors.load_row(vector["rows"][0]))


@pytest.fixture(scope="session")
def newer(model, key, secret):
    """In the current format."""
    [story] = hide(model, key, secret, rng=Random(1))
    return story


@pytest.fixture(scope="session")
def tiny():
    return tiny_model()


def fast_stretch(words, salt):
    return 2 * sha256(sha256(words), salt)


@pytest.fixture(scope="session", params=FORMATS, ids="format {}".format)
def written(request, tiny, key):
    """By the tiny model: four `stories` with rows, a `locked` one, and a long secret's `parts`."""
    if request.param != CURRENT.version:
        old = OLD_STORIES[str(request.param)]
        stories = [Story(one["text"], vectors.load_row(one["row"])) for one in old["stories"]]
        return SimpleNamespace(**old | {"stories": stories})
    secret = b"\xffthe key"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passphrase, "stretch", fast_stretch)
        patch.setattr(hiding, "_FEWEST_WITH_ROW", 18)  # So that most of each story carries.
        return SimpleNamespace(
            stories=[hide(tiny, key, secret, rng=Random(n))[0] for n in range(4)],
            locked=hide_with_passphrase(tiny, "pass", secret, rng=Random(2))[0],
            parts=hide_with_passphrase(tiny, "pass", Random(1).randbytes(170), rng=Random(1)),
        )


@pytest.fixture
def stretches(monkeypatch):
    """Puts a fast hash in the place of Argon2id, and lists its salts."""
    salts = []

    def stretch(words, salt):
        salts.append(salt)
        return fast_stretch(words, salt)

    monkeypatch.setattr(passphrase, "stretch", stretch)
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

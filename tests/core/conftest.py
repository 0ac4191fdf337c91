from random import Random

import pytest

from stega_core.hiding import hide_with


@pytest.fixture(scope="session")
def secret():
    return b"meet me at the old bridge at 9pm"


@pytest.fixture(scope="session")
def story(model, key, secret):
    [story] = hide_with(Random(1), model, key, secret)
    return story

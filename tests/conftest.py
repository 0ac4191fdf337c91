import pytest

import stega_core

pytest_plugins = ["tests.harness.fixtures"]


@pytest.fixture(scope="session")
def model():
    """The 135M model. One thread, because the tests run two at a time."""
    return stega_core.load_model(stega_core.SMALL_MODEL, threads=1)


@pytest.fixture(scope="session")
def key():
    return stega_core.MasterKey(bytes(range(32)))

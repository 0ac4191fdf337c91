import os

import pytest
from cryptography.hazmat.primitives.hashes import SHA256, Hash

import stega_core
from stega_core.errors import BackendUnavailable
from stega_core.model import native

pytest_plugins = ["tests.harness.fixtures"]
os.environ["PTB_TIMEDELTA"] = "1"


def sha256(*chunks):
    return Hash.hash(SHA256(), b"".join(chunks))


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="every case, where some are sampled")


@pytest.fixture(scope="session")
def thorough(request):
    return request.config.getoption("thorough")


@pytest.fixture(scope="session")
def model():
    """The 135M model. One thread, because the tests run three at a time."""
    return stega_core.load_model(stega_core.SMALL_MODEL, threads=1)


@pytest.fixture(scope="session")
def key():
    return stega_core.MasterKey(bytes(range(32)))


@pytest.fixture(scope="session")
def paths():
    """The kernels that this CPU can run."""
    try:
        return native.supported_paths()
    except BackendUnavailable as reason:
        (pytest.fail if os.getenv("CI") == "true" else pytest.skip)(str(reason))


def pytest_collection_modifyitems(config, items):
    if not config.getoption("thorough"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]

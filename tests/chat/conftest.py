import pytest

from tests.harness.club import Club


@pytest.fixture(scope="module")
def club(module_deploy):
    """Each test brings its own people, so one module's tests share two processes."""
    return Club(module_deploy(api_timeout=3))


@pytest.fixture
def faults(club):
    yield club.sandbox.faults
    club.sandbox.faults.clear()

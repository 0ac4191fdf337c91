import pytest

from tests.harness.chats import Community


@pytest.fixture(scope="module")
def community(module_deploy, quick_model):
    """Each test brings its own people, so one module's tests share two processes."""
    return Community(module_deploy(api_timeout=3, **quick_model))


@pytest.fixture
def faults(community):
    yield community.sandbox.faults
    community.sandbox.faults.clear()

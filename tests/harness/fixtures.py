"""The harness as a pytest plugin."""

import os
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

from bot.sandbox import Sandbox
from stega_lab.harness.postgres import PostgresUnavailable
from stega_lab.measure import tiny
from tests.harness.deployment import Deployment
from tests.harness.postgres import PooledPostgres

_running = []


@pytest.fixture
def sandbox():
    with Sandbox(flood_limits=False) as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def quick_model(tmp_path_factory):
    """The settings of a process whose prose doesn't matter: it has the tiny model, and no other."""
    folder = tmp_path_factory.mktemp("tiny")
    with patch.object(tiny, "Model", lambda name, bundle, **_: bundle):
        tiny.tiny_model(full_stop=4.5).save(folder / "tiny.v1")
    return {"model": str(folder / "tiny.v1"), "cache_dir": folder}


@pytest.fixture(scope="session")
def postgres():
    with ExitStack() as stack:
        try:
            cluster = stack.enter_context(PooledPostgres())
        except PostgresUnavailable as reason:
            give_up = pytest.fail if os.getenv("CI") == "true" else pytest.skip
            give_up(f"PostgreSQL tests can't run: {reason}")
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'stega.db'}"


@contextmanager
def _deployments(request, tmp_path_factory):
    with ExitStack() as stack:

        def deploy(database="sqlite", *, flood_limits=False, **settings):
            if database == "postgresql":
                settings["database_url"] = request.getfixturevalue("postgres").new_database()
            sandbox = stack.enter_context(Sandbox(flood_limits=flood_limits))
            folder = tmp_path_factory.mktemp("deployment")
            deployment = stack.enter_context(Deployment(sandbox, folder, **settings))
            _running.append(deployment)
            stack.callback(_running.remove, deployment)
            return deployment

        yield deploy


@pytest.fixture
def deploy(request, tmp_path_factory):
    """Makes a deployment, with a sandbox of its own, that lasts for one test."""
    with _deployments(request, tmp_path_factory) as deploy:
        yield deploy


@pytest.fixture(scope="module")
def module_deploy(request, tmp_path_factory):
    """The same for a whole module, whose tests then share the cost of starting processes."""
    with _deployments(request, tmp_path_factory) as deploy:
        yield deploy


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Show the end of each process's log under a failure."""
    report = yield
    if report.failed:
        for process in (process for deployment in _running for process in deployment.processes):
            report.sections.append((str(process.log_file), process.log[-4000:]))
    return report

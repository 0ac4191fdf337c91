"""Webhooks, workers and PostgreSQL."""

import http.client
import json
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from bot.bench.isa import ISA_LIMITS
from bot.storage import properties
from bot.storage.database import Database
from bot.storage.models import Base
from tests.harness.chats import Community, hide, received, reveal, written

SECRET = "unfinished"


@pytest.fixture(scope="module")
def community(module_deploy):
    return Community(module_deploy("postgresql", use_workers=True), webhook=True)


@pytest.fixture
def worker(community):
    workers = []
    yield lambda **settings: workers.append(community.deployment.worker(**settings)) or workers[-1]
    for process in workers:
        process.stop()


def everything(session):
    tables = Base.metadata.tables
    return repr([session.execute(text(f"SELECT * FROM {table}")).all() for table in tables])


def jobs(session):
    counts = ("requests", "jobs")
    return sum(session.scalar(text(f"SELECT count(*) FROM {table}")) for table in counts)


def test_a_worker_on_one_cpu_path_reads_anothers_story_and_the_bots_load_no_model(
    community, worker
):
    alice = community.friend()
    alice.a.send("/hide across paths")
    alice.a.expect("number 1 in the queue")
    community.sandbox.redeliver(community.a)
    community.sandbox.wait(lambda: not community.a.repeats, "the repeat")
    assert community.query(jobs) == 2 and "across paths" not in community.query(everything)
    writer = worker()
    story, _ = written(alice.a)
    assert writer.stop() == 0
    reader = worker(backend="portable", **ISA_LIMITS["default"])
    assert reveal(alice.b, story) == "across paths"
    assert "on the portable back end" in reader.log
    reader.wait_until(lambda: not community.query(jobs), "the finished jobs to be erased")
    for process in community.processes:
        assert "_kernels" not in Path(f"/proc/{process.pid}/maps").read_text()


def test_the_webhook_needs_its_secret_header(community):
    settings = community.processes[0].settings
    for secret, status in ((None, 403), ("wrong", 403), (settings["webhook_secret"], 200)):
        headers = {"Content-Type": "application/json"}
        headers |= {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
        with closing(http.client.HTTPConnection("127.0.0.1", settings["webhook_port"])) as link:
            link.request("POST", "/telegram", json.dumps({"update_id": 1}), headers)
            assert link.getresponse().status == status


def test_a_killed_workers_job_goes_to_another(community, worker):
    alice, first = community.friend(), worker()
    database = Database(community.deployment.settings["database_url"])
    with closing(database), database.engine.begin() as blocker:  # The job can begin, but not end.
        blocker.execute(text("LOCK TABLE master_keys"))
        alice.a.send(f"/hide {SECRET}")
        first.wait_until(lambda: 'running{kind="hide"}' in first.get("/metrics")[1], "the job")
        first.kill()
    second = worker()
    assert reveal(alice.b, written(alice.a)[0]) == SECRET
    assert "Took back a job" in second.log


def test_a_database_outage_is_explained_and_outlasted(community, worker, postgres):
    alice, process = community.friend(), worker()
    story, _ = hide(alice.a, "outage")
    with postgres.outage("immediate"):
        alice.b.send(story.text)
        alice.b.expect("The database is not answering")
        assert process.get("/readyz") == (503, "failing: database\n")
        assert process.get("/healthz")[0] == 200
    assert received(alice.b).text == "outage"
    assert postgres.password not in community.deployment.logs


def test_a_worker_with_another_model_takes_no_jobs(community):
    community.query(properties.put, properties.MODEL, "another")
    result = community.deployment.run("worker", monitor_port=0)
    assert result.returncode == 2 and b"adopt-model" in result.stderr

"""Webhooks, workers and PostgreSQL."""

import asyncio
import http.client
import json
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from bot.bench.isa import ISA_LIMITS
from bot.storage import facts
from bot.storage.database import Database
from bot.storage.models import Base, Request
from tests.harness.club import Club, hide, received, reveal, written

LONG = "q7#Zp!2vXr9$Lm4@Wk8&Tn1*Hb6^Jd3"


@pytest.fixture(scope="module")
def club(module_deploy):
    return Club(module_deploy("postgresql", use_workers=True), webhook=True)


@pytest.fixture
def worker(club):
    workers = []
    yield lambda **settings: workers.append(club.deployment.worker(**settings)) or workers[-1]
    for process in workers:
        process.stop()


def everything(session):
    tables = [*Base.metadata.tables, "stega_queue.procrastinate_jobs"]
    return repr([session.execute(text(f"SELECT * FROM {table}")).all() for table in tables])


def jobs(session):
    counts = ("requests", "stega_queue.procrastinate_jobs")
    return sum(session.scalar(text(f"SELECT count(*) FROM {table}")) for table in counts)


async def submit_again(club):
    from bot.jobs.queue import QueueRunner

    runner = QueueRunner(Database(club.deployment.settings["database_url"]))
    await runner.submit(club.query(lambda session: session.query(Request).one()))
    await runner.close()


def test_a_worker_on_one_cpu_path_reads_anothers_story_and_the_bots_load_no_model(club, worker):
    alice = club.friend()
    alice.a.send("/hide across paths")
    alice.a.expect("number 1 in the queue")
    asyncio.run(submit_again(club))
    assert club.query(jobs) == 2 and "across paths" not in club.query(everything)
    writer = worker()
    story, _ = written(alice.a)
    assert writer.stop() == 0
    reader = worker(backend="portable", **ISA_LIMITS["default"])
    assert reveal(alice.b, story) == "across paths"
    assert "on the portable back end" in reader.log
    reader.wait_until(lambda: not club.query(jobs), "the finished jobs to be erased")
    for process in club.processes:
        assert "_kernels" not in Path(f"/proc/{process.pid}/maps").read_text()


def test_the_webhook_needs_its_secret_header(club):
    settings = club.processes[0].settings
    for secret, status in ((None, 403), ("wrong", 403), (settings["webhook_secret"], 200)):
        headers = {"Content-Type": "application/json"}
        headers |= {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
        with closing(http.client.HTTPConnection("127.0.0.1", settings["webhook_port"])) as link:
            link.request("POST", "/telegram", json.dumps({"update_id": 1}), headers)
            assert link.getresponse().status == status


def test_a_killed_workers_job_goes_to_another(club, worker):
    alice, first = club.friend(), worker()
    alice.a.send(f"/hide {LONG}")
    first.wait_until(lambda: 'running{kind="hide"} 1' in first.get("/metrics")[1], "the job")
    first.kill()
    second = worker()
    assert reveal(alice.b, written(alice.a)[0]) == LONG
    assert "Took back a job" in second.log


def test_a_database_outage_is_explained_and_outlasted(club, worker, postgres):
    alice, process = club.friend(), worker()
    story, _ = hide(alice.a, "outage")
    with postgres.outage("immediate"):
        alice.b.send(story.text)
        alice.b.expect("The database is not answering")
        assert process.get("/readyz") == (503, "failing: database\n")
        assert process.get("/healthz")[0] == 200
    assert received(alice.b).text == "outage"
    assert postgres.password not in club.deployment.logs


def test_a_worker_with_another_model_takes_no_jobs(club):
    club.query(facts.put, facts.MODEL, "another")
    result = club.deployment.run("worker", monitor_port=0)
    assert result.returncode == 2 and b"adopt-model" in result.stderr

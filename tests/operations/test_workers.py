"""Webhooks, workers and PostgreSQL."""

import http.client
import json
import os
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import text

from bot.chat.ui import texts
from bot.storage import properties
from bot.storage.database import Database
from bot.storage.models import Base
from stega_core import MasterKey
from stega_lab.bench.isa import ISA_LIMITS
from stega_lab.harness.postgres import PostgresUnavailable
from tests.harness.chats import Community, hide, received, reveal, written

SECRET = "unfinished"


@pytest.fixture(scope="module")
def community(module_deploy, postgres, quick_model):
    """Every process goes through PgBouncer in session mode."""
    deployment = module_deploy("postgresql", use_workers=True, **quick_model)
    deployment.direct_url = deployment.settings["database_url"]
    with ExitStack() as stack:
        try:
            url = stack.enter_context(postgres.pooled(deployment.direct_url, "session"))
        except PostgresUnavailable as reason:
            (pytest.fail if os.getenv("CI") == "true" else pytest.skip)(str(reason))
        deployment.settings["database_url"] = url
        yield Community(deployment, webhook=True)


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


@contextmanager
def unfinishable(community):
    """A hide can begin, but not end."""
    with (
        closing(Database(community.deployment.direct_url)) as database,
        database.engine.begin() as blocker,
    ):
        blocker.execute(text("LOCK TABLE master_keys"))
        yield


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
    assert writer.stop() == 0 and " ERROR " not in writer.log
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
        link = http.client.HTTPConnection("127.0.0.1", settings["webhook_port"], timeout=60)
        with closing(link):
            link.request("POST", "/telegram", json.dumps({"update_id": 1}), headers)
            assert link.getresponse().status == status


def test_a_killed_workers_job_goes_to_another(community, worker):
    alice, first = community.friend(), worker()
    with unfinishable(community):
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
        # The worker learns of it by itself, when it next reads the queue.
        process.wait_until(lambda: process.get("/readyz") == (503, "failing: database\n"), "a 503")
        assert process.get("/healthz")[0] == 200
    assert received(alice.b).text == "outage"
    assert postgres.password not in community.deployment.logs


def test_a_stall_and_a_dropped_connection_start_no_job_again(community, worker, postgres):
    alice, workers = community.friend(), [worker(), worker()]
    with unfinishable(community):
        alice.a.send(f"/hide {SECRET}")
        waiting = "wait_event_type = 'Lock'"
        workers[0].wait_until(lambda: postgres.drop_connections(waiting), "the job's last query")
        lapse = community.query(lambda s: s.scalar(text("SELECT held_until FROM jobs"))) + 2
        with postgres.frozen():
            typed = alice.b.send("/hide meanwhile")
            notice = alice.b.expect("The database is not answering")
            assert texts.STILL_HERE() in notice.text and not typed.deleted
            workers[0].wait_until(lambda: workers[0].get("/readyz")[0] == 503, "unreadiness")
            workers[0].wait_until(lambda: time.time() > lapse, "every hold to lapse")
    for window in (alice.a, alice.b):
        assert written(window, since=window.chat.history[0])
    assert all(process.ready() and "Took back" not in process.log for process in workers)


def test_a_request_under_a_new_key_waits_for_a_worker_that_has_it(community, worker, postgres):
    """The second bot and worker go through PgBouncer in transaction mode."""
    deployment, alice, old = community.deployment, community.friend(), worker()
    keys = {"master_key": MasterKey.generate().encode(), "old_keys": deployment.master_key}
    account = community.sandbox.add_bot("c_bot")
    with postgres.pooled(deployment.direct_url, "transaction") as url:
        bot = deployment.bot(account, allowed_users=alice.id, database_url=url, **keys)
        window = alice.person.chat(account)
        window.send(f"/hide {SECRET}")
        old.wait_until(lambda: old.get("/readyz") == (503, "failing: keys\n"), "unreadiness")
        assert old.stop() == 0
        new = worker(database_url=url, **keys)
        assert reveal(window, written(window)[0]) == SECRET
        assert bot.stop() == new.stop() == 0


def test_a_worker_with_another_model_takes_no_jobs(community):
    community.query(properties.put, properties.MODEL, "another")
    community.query(lambda session: session.execute(text("DELETE FROM master_keys")))
    result = community.deployment.run("worker", monitor_port=0)
    assert result.returncode == 2 and b"adopt-model" in result.stderr

import pytest

from stega_core import MasterKey
from tests.harness.chats import hide, reveal, written

SECRET = "unfinished"


@pytest.fixture(scope="module")
def process(module_deploy, quick_model):
    deployment = module_deploy(**quick_model)
    deployment.alice = deployment.sandbox.add_person("Alice")
    process = deployment.bot(deployment.sandbox.add_bot("a_bot"), allowed_users=deployment.alice.id)
    process.holding = lambda: deployment.holding(deployment.alice)
    process.window = deployment.alice.chat(process.account)
    return process


def test_health_readiness_and_metrics_say_nothing_of_users(process):
    story, _ = hide(process.window, "marker")
    assert reveal(process.window, story) == "marker"
    assert process.get("/healthz") == process.get("/readyz") == (200, "ok\n")
    _, metrics = process.get("/metrics")
    assert 'stega_jobs_total{kind="hide",outcome="done"} 1.0' in metrics
    for private in ("marker", "Alice", str(process.window.person.id)):
        assert private not in metrics + process.log


def test_a_request_whose_message_was_deleted_is_finished_after_a_crash(process):
    with process.holding():
        message = process.window.send(f"/hide {SECRET}")
        process.sandbox.wait(lambda: message.deleted, "the deletion")
        process.kill()
    assert not any(reply.button("Done") for reply in process.window.replies)
    key, process.settings["master_key"] = (
        process.settings["master_key"],
        MasterKey.generate().encode(),
    )
    process.start()
    process.window.expect("lacks a master key")
    assert process.stop() == 0, "and a start with the wrong key loses nothing"
    process.settings["master_key"] = key
    process.start()
    assert reveal(process.window, written(process.window)[0]) == SECRET


def test_sigterm_finishes_the_work_in_hand(process):
    with process.holding():
        process.window.send(f"/hide {SECRET}")
        process.window.expect(button="Cancel")
        stops = process.log.count("Stopping")
        process.terminate()
        process.wait_until(lambda: process.log.count("Stopping") > stops, "the drain")
    assert process.wait() == 0
    assert "Stopping, with 1 requests" in process.log
    assert written(process.window, timeout=0)


def test_a_group_out_of_sight_and_a_revoked_token_are_reported(deploy):
    deployment = deploy(api_timeout=1, allowed_chats=-100123)
    process = deployment.bot(deployment.sandbox.add_bot("a_bot"))
    process.wait_until(lambda: "can't see 1 of the admitted groups" in process.log, "the warning")
    process.account.token += "new"
    assert process.wait() == 2
    assert "refused the bot token" in process.log

"""While SQLite can't be used, users are told, nothing is lost, and the bot still stops on time."""

import resource
from contextlib import contextmanager

import pytest

from bot.chat.ui import texts
from bot.sandbox import Fault
from bot.storage.models import StoredUpdate
from tests.harness.chats import hide, received, written


@pytest.fixture(scope="module")
def process(module_deploy, quick_model):
    deployment = module_deploy(drain_seconds=3, secret_seconds=3, api_timeout=3, **quick_model)
    sandbox = deployment.sandbox
    account, people = sandbox.add_bot("a_bot"), [sandbox.add_person(name) for name in "ABC"]
    group = sandbox.add_group("Club", people[0], [*people[1:], account])
    group.promote(account)
    process = deployment.bot(account, allowed_chats=group.id)
    process.deployment, process.group = deployment, group
    process.windows = [person.chat(account) for person in people]
    for window in process.windows:
        window.chat.started = True
    return process


@contextmanager
def full_disk(process):
    limits = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    yield
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it needs Linux")
def test_with_the_disk_full_everyone_is_told_at_once_and_served_later(process):
    with full_disk(process):
        for window in process.windows:
            window.send("/help me")
        for window in process.windows:
            assert texts.STILL_HERE() in window.expect("disk is full").text
        assert process.get("/readyz") == (503, "failing: database\n")
    for window in process.windows:
        window.expect(texts.HELP())


def test_a_locked_database_delays_no_deletion_and_no_stop_and_loses_no_update(process):
    alice, bob, carol = process.windows
    faults = process.sandbox.faults
    story = hide(alice, "on time")[0].text
    early = faults.add(Fault.BAD_GATEWAY, "deleteMessage", times=None)
    alice.send(story)
    secret = received(alice)
    with process.deployment.locked():
        early.cancel()
        typed = bob.send("/hide patient")
        exposed = carol.person.chat(process.group).send("/hide oops")
        assert texts.STILL_HERE() in bob.expect("The database is locked").text
        assert carol.expect("I deleted it") and exposed.deleted
        process.sandbox.wait(lambda: secret.deleted, "the secret to be deleted")
        assert process.stop() == 0 and not typed.deleted
    process.start()
    assert written(bob) and typed.deleted


def test_a_stored_update_outlives_a_kill_though_telegram_has_forgotten_it(process):
    alice, bob, _ = process.windows
    to_alice = lambda params: params.get("user_id") == str(alice.person.id)  # noqa: E731
    slow = process.sandbox.faults.add(Fault.TIMEOUT, "getChatMember", when=to_alice, times=None)
    alice.send("/stories")
    slow.wait()
    bob.send("/help")
    bob.expect(texts.HELP())
    process.wait_until(lambda: not process.account.pending, "Telegram to forget them")
    process.kill()
    assert not alice.replies and process.deployment.query(lambda s: s.query(StoredUpdate).count())
    slow.cancel()
    process.start()
    assert alice.expect("1. ")


def test_a_webhook_outlasts_a_failure_to_resolve_its_host(deploy):
    deployment = deploy()
    account, person = deployment.sandbox.add_bot("a_bot"), deployment.sandbox.add_person("A")
    deployment.sandbox.faults.add(Fault.UNRESOLVED_HOST, times=2)
    process = deployment.bot(account, webhook=True, allowed_users=person.id)
    person.chat(account).send("/help")
    assert person.chat(account).expect(texts.HELP()) and "can't resolve" in process.log

"""Floods, time-outs, repeats, blocks and restarts."""

from contextlib import ExitStack

import pytest

from bot.chat.ui import texts
from bot.sandbox import Fault
from bot.storage.models import Deletion
from tests.harness.chats import choose, hide, is_secret, is_story, received, reveal, written


def sent_to(chat_id):
    return lambda params: params.get("chat_id") == str(chat_id)


def test_floods_and_bad_gateways_are_waited_out(community, faults):
    alice = community.friend()
    rules = [
        faults.add(fault, method, when=sent_to(alice.id), times=2)
        for fault in (Fault.FLOOD, Fault.BAD_GATEWAY)
        for method in ("sendMessage", "deleteMessage")
    ]
    story, _ = hide(alice.a, "patient")
    assert reveal(alice.b, story) == "patient"
    community.sandbox.wait(lambda: alice.a.chat.history[0].deleted, "the secret's message to go")
    assert [rule.hits for rule in rules] == [2] * 4
    assert list(filter(is_story, alice.a.messages)) == [story]


def test_a_post_that_timed_out_but_arrived_is_not_repeated(community, faults):
    alice, before = community.friend(), len(community.group.messages)
    _, panel = hide(alice.a, "in doubt")
    faults.add(Fault.TIMEOUT_ARRIVED, "sendMessage", when=sent_to(community.group.id))
    alice.a.tap(panel, "Post to")
    alice.a.expect("can't tell whether the story reached")
    [story] = community.group.messages[before:]
    assert reveal(community.friend().b, story) == "in doubt"


@pytest.mark.parametrize("secret", [b"in doubt", b"\xff"], ids=["text", "file"])
def test_no_time_out_leaves_a_copy_of_a_secret_that_the_bot_cannot_delete(
    community, faults, secret
):
    bob = community.friend()
    story = community.deployment.run("hide", stdin=secret).stdout.decode()

    def holds_it(params):
        return sent_to(bob.id)(params) and params.get("text", "in doubt") == "in doubt"

    for method in ("sendMessage", "sendDocument", "editMessageText", "editMessageMedia"):
        faults.add(Fault.BAD_GATEWAY_ARRIVED, method, when=holds_it, times=2)
    bob.b.send(story)
    bob.b.expect("Your secret is below")
    [copy] = filter(is_secret, bob.b.chat.history)
    assert (copy.file.data if copy.file else copy.text.encode()) == secret
    assert community.query(lambda s: s.get(Deletion, (community.b.id, bob.id, copy.id)))


def test_an_update_delivered_twice_is_served_once(community):
    alice = community.friend()
    alice.a.send("/hide once")
    update = community.a.updates[-1]
    community.sandbox.redeliver(community.a, update)
    story, _ = written(alice.a)
    community.sandbox.redeliver(community.a, update)
    community.sandbox.wait(lambda: not community.a.repeats, "the repeat to be fetched")
    last, _ = hide(alice.a, "a user's updates are taken in order")
    assert list(filter(is_story, alice.a.messages)) == [story, last]


def test_a_story_waits_for_an_author_who_blocked_the_bot(community):
    alice = community.friend()
    with community.deployment.holding(alice):
        alice.a.send("/hide owed")
        alice.person.block(community.a)
    community.processes[0].wait_until(
        lambda: community.sandbox.calls("sendMessage")[-1].status == 403, "403"
    )
    alice.a.send("/start")
    assert reveal(alice.b, written(alice.a)[0]) == "owed"


def test_a_delivery_that_fails_does_not_use_up_a_single_reading(community, faults):
    alice, bob, carol = community.friend(), community.friend(), community.friend()
    story, panel = hide(alice.a, "unspent")
    choose(alice.a, panel, "Read once")
    flood = faults.add(Fault.FLOOD, "editMessageText", when=lambda p: p["text"] == "unspent")
    bob.b.send(story.text)
    flood.wait()
    bob.person.block(community.b)
    assert reveal(carol.a, story) == "unspent"
    assert not any(map(is_secret, bob.b.messages))


def test_an_outage_of_the_bot_api_is_logged_and_outlasted(community):
    alice, process = community.friend(), community.processes[0]
    with ExitStack() as stack:
        with community.deployment.holding(alice):
            alice.a.send("/hide outage")
            alice.a.expect(button="Cancel")
            stack.enter_context(community.sandbox.outage())
            done = process.log.count(" done in ")
        process.wait_until(lambda: process.log.count(" done in ") > done, "the story")
    assert reveal(alice.a, written(alice.a)[0]) == "outage"
    assert "The Bot API is busy or away" in process.log


def test_a_secret_is_deleted_on_time_across_a_restart(community, faults):
    alice, process = community.friend(), community.processes[1]
    story, _ = hide(alice.a, "fleeting")
    process.kill()
    process.settings["secret_seconds"] = 3
    process.start().ready()
    slow = faults.add(Fault.BAD_GATEWAY, "deleteMessage", bot=community.b, times=None)
    alice.b.send(story.text)
    secret = received(alice.b)
    alice.b.expect("delete it in 3 seconds")
    process.kill()
    assert not secret.deleted
    slow.cancel()
    process.start().ready()
    community.sandbox.wait(lambda: secret.deleted, "the secret to be deleted")


def test_one_token_polled_twice_is_explained(community):
    twin = community.deployment.bot(community.b)
    message = "Another program is using this bot token"
    twin.wait_until(lambda: message in community.deployment.logs, "the warning")
    twin.kill()


def test_messages_sent_far_apart_are_not_joined_when_they_arrive_together(community):
    alice = community.friend()
    with community.sandbox.outage():
        alice.a.send("/reveal " + "word " * 500)
        community.a.updates[-1].body["date"] -= 3600
        alice.a.send("hello?")
    community.sandbox.wait(
        lambda: sum(texts.NO_SECRET() in reply.text for reply in alice.a.replies) == 2,
        "two answers",
    )

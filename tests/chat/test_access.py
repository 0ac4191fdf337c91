"""Admission, the owner's controls, and each user's limits."""

from random import Random

import pytest

from bot.chat.ui import texts
from tests.harness.chats import Community, choose, hide, is_story


@pytest.fixture(scope="module")
def community(module_deploy, quick_model):
    return Community(module_deploy(user_queue=2, requests_per_minute=4, **quick_model))


@pytest.fixture(scope="module")
def owner(community):
    owner = community.stranger()
    owner.person.open_link(community.owner_link).expect(button="Admit people")
    return owner


def is_admitted(friend):
    friend.b.send("/help")
    return friend.b.expect().text == texts.HELP()


def administer(owner, label):
    owner.a.send("/admin")
    choose(owner.a, owner.a.expect(button=label), label)


def test_the_owners_link_works_once_and_a_stranger_learns_whom_to_ask(community, owner):
    stranger = community.stranger()
    stranger.person.open_link(community.owner_link).expect(texts.STALE_LINK())
    stranger.a.send("/hide x")
    assert texts.STILL_HERE() in stranger.a.expect(texts.stranger(stranger.id, owner.name)).text
    answer = texts.stranger(stranger.id, owner.name)
    for text in ("/start", "/hide"):
        stranger.a.send(text)
        assert stranger.a.expect().text == answer
    for text in ("/reveal x", "hello"):
        stranger.a.send(text)
        assert stranger.a.expect().text == f"{answer} {texts.STILL_HERE()}"
    assert str(stranger.id) in texts.stranger(stranger.id, None)
    assert "admin" in owner.a.menu(community.a)


def test_the_owner_admits_and_removes_people(community, owner):
    guest, member = community.stranger(), community.friend()
    administer(owner, "Admit people")
    owner.a.pick_users(guest.person)
    owner.a.expect(f"People: {guest.name}")
    assert is_admitted(guest)
    guest.a.pick_users(community.stranger().person, request_id=1)
    guest.a.expect(texts.OWNER_ONLY())
    administer(owner, "Remove people")
    owner.a.pick_users(guest.person, member.person)
    overview = owner.a.expect("People: none").text
    assert member.name in overview.partition("Removed:")[2]
    assert community.group.title in overview.partition("settings:")[2]
    assert not is_admitted(guest)
    member.a.send("/forget")
    choose(member.a, member.a.expect("This erases"), "Erase everything")
    assert not is_admitted(member)


def test_adding_the_bot_to_a_group_does_not_admit_it(community, owner):
    guest = community.stranger()
    group = community.sandbox.add_group(
        "New", guest.person, [owner.person, community.a, community.b]
    )
    assert not is_admitted(guest)
    administer(owner, "Admit a group")
    owner.a.pick_chat(group)
    owner.a.expect("Groups: New")
    assert is_admitted(guest)
    administer(owner, "Remove New")
    assert not is_admitted(guest)


def test_a_held_job_and_a_full_queue_hold_up_nobody_else(community):
    alice, bob = community.friend(), community.friend()
    with community.deployment.holding(alice):
        for text in ("first", "second"):
            alice.a.send(f"/hide {text}")
        third = alice.a.send("/hide third")
        alice.a.expect("2 in the queue already")
        assert not third.deleted
        alice.a.send("/help")
        alice.a.expect(texts.HELP())
        hide(bob.a, "short")
        alice.a.send("/cancel")
        alice.a.expect(texts.CANCELLED())


def test_a_short_job_overtakes_a_long_one(community):
    alice, bob = community.friend(), community.friend()
    alice.a.send_document(Random(1).randbytes(8000), "key", caption="/hide")
    alice.a.expect("Writing the story")
    hide(bob.a, "short")
    assert not any(map(is_story, alice.a.messages))
    alice.a.send("/cancel")
    alice.a.expect(texts.CANCELLED())


def test_requests_are_limited_by_the_minute_across_instances(community):
    alice = community.friend()
    with community.deployment.holding(alice):
        for window in (alice.a, alice.b) * 2:
            window.send("/hide held")
            choose(window, window.expect(button="Cancel"), "Cancel")
    alice.a.send("/hide fifth")
    alice.a.expect("too many requests")


def test_no_command_lets_a_removed_member_answer_an_open_question(community):
    bob = community.friend()
    bob.a.send("/hide")
    bob.a.expect("Send the secret")
    community.group.kick(bob.person)
    for text in ("secret", "/keep secret", "/start secret"):
        sent = bob.a.send(text)
        assert bob.a.expect("This bot is private") and not sent.deleted

"""A story is read wherever Telegram puts it, by those who may read it when its secret is sent."""

import re
from functools import partial

import pytest
from sqlalchemy import func, select

from bot.chat.ui import texts
from bot.sandbox import Attachment, Fault, NotPossible
from bot.storage import absences
from bot.storage.models import ConversationEntry
from tests.harness.chats import (
    NOTHING,
    choose,
    hide,
    is_secret,
    post,
    received,
    refused,
    reveal,
    written,
)


@pytest.fixture(scope="module")
def posted(community):
    alice = community.friend()
    return post(alice.a, hide(alice.a, "ok")[1], community.group)


def test_a_story_is_read_in_a_rich_message_a_quote_or_any_caption(community, posted):
    bob = community.friend()
    ways = [
        lambda: bob.b.send_rich(posted.text),
        lambda: bob.b.send("/reveal", quote=posted),
        lambda: bob.b.send("what is this?", quote=posted),
        lambda: bob.b.send_file(Attachment("animation", b"\xff", "a.gif"), caption=posted.text),
        lambda: bob.b.send_document(b"%PDF\xff", "a.pdf", caption=posted.text),
        lambda: bob.b.send_document(b"other words", "a.txt", caption=posted.text),
    ]
    for ask in ways:
        ask()
        assert received(bob.b).text == "ok"
        bob.b.expect("Your secret is below")
    assert not [message for message in bob.b.messages if texts.STILL_HERE() in message.text]


@pytest.mark.parametrize("heard_by", ["message", "chat_member"])
def test_someone_who_joined_after_a_story_was_posted_cannot_read_it(community, posted, heard_by):
    late, group = community.friend(community.forum), community.group
    with community.sandbox.world.changing():
        group.add(late.person)
        for bot in (community.a, community.b):
            bot.pending = [u for u in bot.pending if u.kind == heard_by]
    there = partial(absences.was_there, moment=posted.date, chat_id=group.id, user_id=late.id)
    community.processes[0].wait_until(lambda: not community.query(there), "the join to be noted")
    assert refused(late.a, posted)


def test_answers_stay_in_a_private_chats_topic(community):
    alice = community.friend()
    topic = alice.person.chat(community.a, alice.a.add_topic("Secrets"))
    story, panel = hide(topic, "hi")
    choose(topic, panel, "Readers", "Named people")
    topic.expect(texts.ASK_READERS())
    assert reveal(topic, story) == "hi"
    assert not alice.a.messages


def test_someone_removed_while_queued_or_while_the_send_is_retried_gets_nothing(
    community, posted, faults
):
    bob, carol = (community.friend(community.group, community.forum) for _ in range(2))
    with community.deployment.holding(bob, "reveal"):
        bob.a.forward(posted)
        bob.a.expect("Waiting")
        community.group.kick(bob.person)
    bob.a.expect(NOTHING)
    flood = faults.add(Fault.FLOOD, "editMessageText", when=lambda p: p["text"] == "ok", times=None)
    carol.a.forward(posted)
    flood.wait()
    community.group.kick(carol.person)
    carol.a.expect(NOTHING)
    assert not any(map(is_secret, [*bob.a.chat.history, *carol.a.chat.history]))


def test_the_author_is_told_who_cannot_read_and_chooses_whether_it_can_be_copied(community):
    alice, bob, stranger = (
        community.friend(),
        community.friend(community.forum),
        community.stranger(),
    )
    story, panel = hide(alice.a, "hi")
    choose(alice.a, panel, "Readers", "Named people")
    alice.a.pick_users(bob.person, stranger.person)
    assert bob.name not in alice.a.expect(f"{stranger.name} can't read it").text
    panel = alice.a.expect(button="Done")
    reveal(bob.a, story)
    assert bob.a.copy(received(bob.a)) == "hi"
    for label, blocked in (("Read once", True), ("Copying", False)):
        choose(alice.a, panel, label)
        reveal(alice.b, story)
        assert received(alice.b).protected is blocked
    with pytest.raises(NotPossible):
        alice.b.copy(next(filter(is_secret, alice.b.messages)))
    post(alice.a, panel, community.group)
    assert "only for that group's members" in panel.text and bob.name in panel.text.split("\n\n")[1]


def test_a_public_group_that_the_bot_is_not_in_cannot_be_admitted(community):
    owner = community.stranger()
    owner.person.open_link(community.owner_link).expect(button="Admit people")
    group = community.sandbox.add_group("Public", owner.person)
    group.public = True
    owner.a.pick_chat(group, request_id=3)
    assert owner.a.expect(texts.ADD_ME_FIRST())


def test_texts_with_no_story_count_against_the_limit_and_take_bounded_room(community):
    bob = community.friend()
    for _ in range(2):
        bob.a.send_document(b"x" * 999_000, "big.txt")
        bob.a.expect(NOTHING)
    bob.a.send("one more")
    assert bob.a.expect("too many requests")
    room = select(func.sum(func.length(ConversationEntry.sealed))).filter_by(user_id=bob.id)
    assert 999_000 < community.query(lambda session: session.scalar(room)) < 1_100_000


def test_files_come_from_the_disk_of_a_self_hosted_server_or_the_cause_is_named(
    community, tmp_path
):
    alice, sandbox = community.friend(), community.sandbox
    sandbox.local_files, sandbox.local_files_shared = tmp_path, False
    try:
        alice.a.send_document(b"\xff", "key", caption="/hide")
        assert texts.STILL_HERE() in alice.a.expect(texts.FILE_OUT_OF_REACH()).text
        sandbox.local_files_shared = True
        alice.a.send_document(b"\xff", "key", caption="/hide")
        reveal(alice.a, written(alice.a)[0])
        assert alice.a.save(received(alice.a)) == b"\xff"
    finally:
        sandbox.local_files = None


def test_a_damaged_copy_is_mended_and_its_reader_is_told(community, posted):
    """Even the shortest payload reaches past a story's fourth word."""
    bob, words = community.friend(), list(re.finditer("[A-Za-z]{2,}", posted.text))
    cut = sum(max(words[1:4], key=lambda word: len(word[0])).span()) // 2
    bob.a.send(f"{posted.text[:cut]}\n{posted.text[cut:]}")
    assert received(bob.a).text == "ok" and bob.a.expect("I mended it")

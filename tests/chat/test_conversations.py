"""Conversations, replies and the inbox, through two bots."""

import asyncio
import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from bot.chat.ui import outcomes, talk, texts
from bot.sandbox import Attachment
from bot.service.conversation import Conversation
from bot.values.conversation import Talk
from tests.harness.chats import (
    NOTHING,
    Community,
    choose,
    hide,
    is_secret,
    post,
    received,
    refused,
    reveal,
    written,
)

PAGE = "https://example.org/tales/"


@pytest.fixture(scope="module")
def community(module_deploy, quick_model):
    return Community(module_deploy(web_url=PAGE, **quick_model))


def start_talking(window, person, title="Book Club"):
    window.send("/talk")
    choose(window, window.expect("Who may read it?"), "Named people")
    window.pick_users(person)
    assert window.expect(f"is a secret for {person.name} in {title}").markup["is_persistent"]
    choose(window, window.expect(button="Notices: off"), "Notices")


@pytest.mark.parametrize("basic", [False, True], ids=["supergroup", "basic group"])
def test_each_secret_takes_one_message_and_one_tap(community, basic, thorough):
    """Neither has ever written to the other's bot, which alone can fetch what it posted."""
    group = community.basics[2] if basic else community.group
    alice, bob, carol = (community.friend(group, started=False) for _ in range(3))
    start_talking(alice.a, bob.person, group.title)
    start_talking(bob.b, alice.person, group.title)
    world, windows = community.sandbox.world, [alice.a, bob.b]
    taps, before = len(world.taps), [len(window.chat.history) for window in windows]
    secrets = ["Free at six?", "Yes", "Bridge", "Which one?", "The old"][0 if thorough else 2 :]
    for number, secret in enumerate(secrets):
        writer, reader = windows[number % 2], windows[1 - number % 2]
        typed = writer.send(secret)
        writer.expect(f"Sent to {reader.person.name} in {group.title}.")
        notice = reader.expect(talk.NOTICE(), button="Read it", since=typed)
        assert typed.deleted and notice.text == talk.NOTICE()
        reader.tap(notice, "Read it")
        assert received(reader).text == secret
        reader.expect(f"From {writer.person.name} in {group.title}", button="Reply")
    news = [m for w, n in zip(windows, before, strict=True) for m in w.chat.history[n:]]
    typed = [m for m in news if m.sender in (alice.person, bob.person)]
    assert len(world.taps) - taps == len(secrets) == len(typed)
    story = group.messages[-1]
    assert story.text[:40].encode() not in (community.deployment.folder / "stega.db").read_bytes()
    assert not alice.b.chat.history and not bob.a.chat.history
    assert not [m for m in news if m.text == story.text and not m.deleted]
    assert refused(carol.a, story)

    posted = len(group.messages)
    assert reveal(alice.a, story) == "The old", "a pasted story is read, and not hidden"
    start_talking(carol.a, alice.person, group.title)
    assert refused(carol.a, story), "nor is one that is not for them"
    stray = alice.a.send("for whom?", reply_to=alice.a.chat.history[1])
    assert texts.STILL_HERE() in alice.a.expect(talk.NO_WAY_BACK()).text and not stray.deleted
    alice.a.send(alice.a.keyboard[0]["text"])
    alice.a.expect(talk.LEFT())
    alice.a.send("plain again")
    assert alice.a.expect(NOTHING) and not alice.a.keyboard
    assert len(group.messages) == posted


def test_after_a_restart_a_lapse_or_a_change_of_group_only_those_shown_can_read(community):
    alice, bob = community.friend(), community.friend(community.group, community.forum)
    carol = community.friend(community.forum)
    start_talking(alice.b, bob.person)
    community.processes[1].kill()
    community.processes[1] = community.deployment.bot(community.b)
    with community.deployment.opened() as deployment:
        conversation = Conversation(deployment, community.b.id, alice.id)
        asyncio.run(conversation.amend(asyncio.run(conversation.get(Talk)), until=1))
    before, typed = len(community.group.messages), alice.b.send("late")
    asked = alice.b.expect(f"Should this message go to {bob.name} in Book Club?")
    assert typed.deleted and len(community.group.messages) == before

    community.forum.add(alice.person)
    alice.b.send("/talk")
    choose(alice.b, alice.b.expect(texts.WHICH_GROUP()), "Forum")
    menu = alice.b.expect("Who may read it?")
    alice.b.send("too early")
    assert texts.STILL_HERE() in alice.b.expect(NOTHING).text
    choose(alice.b, menu, "The group")
    alice.b.expect("is a secret for all who may read in Forum")
    choose(alice.b, asked, "Send it")
    alice.b.expect(f"Sent to {bob.name} in Book Club")
    assert f"{bob.name} in Book Club" in alice.b.keyboard[0]["text"]
    assert (
        refused(carol.a, story := community.group.messages[-1]) and reveal(bob.a, story) == "late"
    )

    community.group.leave(alice.person)
    typed = alice.b.send("from outside")
    assert texts.STILL_HERE() in alice.b.expect(texts.NOT_IN_GROUP()).text and not typed.deleted


def test_what_was_meant_for_one_person_never_goes_to_the_conversation(community):
    alice, bob = community.friend(), community.friend()
    reveal(alice.a, hide(bob.a, "for you")[0])
    secret, shown = next(filter(is_secret, alice.a.messages)), alice.a.expect(button="Reply")
    alice.a.send("/talk")
    choose(alice.a, alice.a.expect("Who may read it?"), "The group")
    before = len(community.group.messages)
    alice.a.send_other("dice", reply_to=secret)
    alice.a.expect(texts.NOT_A_SECRET())
    alice.a.send("in words")
    assert f"Readers: {bob.name}" in written(alice.a)[1].text
    alice.a.send("pin--1", reply_to=secret)
    alice.a.expect(f"Secret for {bob.name}", button="Hide")
    alice.a.send("pin 1")
    assert f"Readers: {bob.name}" in written(alice.a)[1].text
    choose(alice.a, shown, "Reply")
    alice.a.send("/inbox")
    alice.a.expect(button="Notices")
    alice.a.send("only for Bob")
    alice.a.expect("Should this message go to all who may read in Book Club?")
    assert len(community.group.messages) == before


def test_a_reply_goes_back_to_its_topic_and_only_to_the_author(community):
    alice, bob, carol = (community.friend(community.forum) for _ in range(3))
    topic = community.forum.add_topic("Poetry")
    alice.chat(community.forum, topic).send("/hide@a_bot")
    alice.a.expect("Send the secret")
    alice.a.send("ping")
    alice.a.expect("Posted to")
    bob.b.forward(community.forum.messages[-1])
    choose(bob.b, bob.b.expect(f"From {alice.name} in Forum", button="Reply"), "Reply")
    bob.b.expect(f"Send your answer, for {alice.name} in Forum")
    bob.b.send("pong")
    bob.b.expect(f"Sent to {alice.name}")
    answer = community.forum.messages[-1]
    assert answer.topic is topic and refused(carol.a, answer) and reveal(alice.a, answer) == "pong"


def test_a_shared_story_bears_no_mark_and_an_unnamed_one_cannot_be_answered(community):
    alice, bob = community.friend(), community.friend()
    story, panel = hide(alice.a, "psst")
    assert [button.label for button in panel.buttons] == [
        "Post to Book Club",
        "Share",
        "More",
        "Done",
    ]
    link = urlsplit(panel.button("Share").url)
    assert (link.netloc, link.path, parse_qs(link.query)) == (
        "t.me",
        "/share/url",
        {"url": [story.text]},
    )
    reveal(bob.b, story)
    bob.b.send("what?", reply_to=next(filter(is_secret, bob.b.messages)))
    assert f"Readers: {alice.name}" in written(bob.b)[1].text, "it goes back by hand, as it came"
    choose(alice.a, panel, "Sender: named")
    reveal(bob.a, story)
    assert not [m for m in bob.a.messages if alice.name in m.text or m.button("Reply")]
    typed = bob.a.send("who?", reply_to=next(filter(is_secret, bob.a.messages)))
    assert texts.STILL_HERE() in bob.a.expect(outcomes.words("unnamed")).text and not typed.deleted


def test_the_inbox_says_why_it_cannot_fetch_a_story(community):
    basic = community.basics[0]
    alice, bob = (community.friend(community.group, basic) for _ in range(2))
    _, panel = hide(alice.a, "far")
    post(alice.a, panel, basic)

    def tap(window):
        window.send("/inbox")
        listing = window.expect(button="Notices")
        [line] = [line for line in listing.text.splitlines() if alice.name in line]
        return choose(window, listing, f"Read {line.partition('.')[0]}")

    basic.protected = True
    assert tap(bob.a) == tap(bob.b) == outcomes.words("not_fetched", title=basic.title)
    basic.protected, basic.messages[-1].deleted = False, True
    assert tap(bob.b) == outcomes.words("message_gone", title=basic.title)
    alice.a.expect(f"was deleted from {basic.title}")
    alice.a.send("/stories")
    assert "Open" not in alice.a.expect("Deleted from its group").text
    bob.a.send("/inbox")
    assert alice.name not in bob.a.expect(button="Notices").text


def test_other_kinds_come_back_covered_and_several_in_the_order_pasted(community):
    alice, bob, sent, told = community.friend(), community.friend(), [], []
    for send in (
        lambda: alice.a.send_other("contact", "Zoë"),
        lambda: alice.a.send_file(
            Attachment("document", b"k", "door.key"), caption="the back door"
        ),
        lambda: alice.a.send_other("location"),
    ):
        alice.a.send("/hide")
        alice.a.expect("Send the secret")
        sent.append(send())
        told.append(written(alice.a)[0])
    assert all(message.deleted for message in sent)
    assert not re.search(
        rb"door\.key|back door", (community.deployment.folder / "stega.db").read_bytes()
    )
    chat = "\n\nhello\n\n".join(story.text for story in told).encode()
    assert b"--json" in community.deployment.run("reveal", stdin=chat).stderr
    printed = community.deployment.run("reveal", "--json", stdin=chat).stdout.splitlines()
    assert len(printed) == 3 and json.loads(printed[1]) == {"text": "k", "name": "door.key"}
    bob.b.paste(told[1], told[2], told[0])
    found = lambda: list(filter(is_secret, bob.b.messages))  # noqa: E731
    community.sandbox.wait(lambda: len(found()) == 3, "three secrets")
    file, location, contact = found()
    assert (file.file.data, file.file.name, file.spoiler) == (b"k", "door.key", "the back door")
    point, card = sent[2].other["location"], sent[0].other["contact"]
    assert location.spoiler == f"{point['latitude']},{point['longitude']}"
    assert any(str(point["latitude"]) in (e.url or "") for e in location.content.entities)
    assert contact.spoiler.split("\n")[:2] == [card["phone_number"], card["first_name"]]


def test_readers_can_be_many_remembered_or_all_but_some(community):
    alice, friends = community.friend(), [community.friend() for _ in range(12)]
    story, panel = hide(alice.a, "many")

    def pick(label, *people):
        choose(alice.a, panel, "Readers", label)
        alice.a.pick_users(*(friend.person for friend in people))
        return alice.a.expect(button="Done")

    panel = pick("Named people", *friends[:10])
    panel = pick("Add to the list", friends[10])
    assert reveal(friends[10].b, story) == reveal(friends[0].b, story) == "many"
    assert refused(friends[11].b, story)
    panel = pick("except", friends[0])
    assert refused(friends[0].b, story) and reveal(friends[11].b, story) == "many"
    alice.a.send("/settings")
    choose(alice.a, settings := alice.a.expect("Your defaults"), "Readers", "and 8 more")
    assert friends[10].name in settings.text and friends[11].name not in settings.text


def test_the_page_is_offered_and_is_given_only_a_forwarded_text(community):
    bob, text = community.friend(), "A tale & a half,\n100% #1."
    bob.a.send("/help")
    assert bob.a.expect(button="page").markup["inline_keyboard"][0][0]["web_app"] == {"url": PAGE}
    typed = bob.a.send(text)
    assert bob.a.expect(NOTHING).button("page").url == PAGE
    bob.a.forward(typed)
    address, _, fragment = bob.a.expect(NOTHING).button("page").url.partition("#story=")
    assert (address, unquote(fragment)) == (PAGE, text)

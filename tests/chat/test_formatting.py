"""The reader sees what the author saw, and the author is asked if their app changed the text."""

import pytest
from telegram import Chat, Message, MessageEntity

from bot.chat.transport.incoming import Incoming
from bot.sandbox.text import Entity, Formatted
from tests.harness.chats import choose, is_story, received, reveal, written

URL = "https://example.org/door?code=1"


def styles(message):
    found = message.content.entities
    return {(e.type, message.text[e.start : e.end], e.url) for e in found if e.type != "spoiler"}


def test_formatting_and_links_reach_the_reader_and_the_command_line(community):
    alice, bob = community.friend(), community.friend()
    spans = (Entity("strikethrough", 8, 11), Entity("text_link", 16, 20, URL))
    typed = alice.a.send(Formatted("/hide 🙂 Thu Fri here", spans))
    story, _ = written(alice.a)
    assert reveal(bob.b, story) == "🙂 Thu Fri here" and typed.deleted
    assert styles(received(bob.b)) == {("strikethrough", "Thu", None), ("text_link", "here", URL)}
    printed = community.deployment.run("reveal", stdin=story.text.encode()).stdout
    assert printed.decode() == f"🙂 ~~Thu~~ Fri [here]({URL})"
    assert URL.encode() not in (community.deployment.folder / "stega.db").read_bytes()


def test_formatting_survives_a_caption_and_a_slip_in_the_group(community):
    alice = community.friend()
    alice.chat(community.group).send("/hide ~~six~~ ten")
    choose(alice.a, alice.a.expect("was visible"), "Hide it anyway")
    reveal(alice.b, written(alice.a)[0])
    assert styles(received(alice.b)) == {("strikethrough", "six", None)}
    alice.a.send_document(b"k", "key", caption="/hide  the ~~front~~ back door")
    reveal(alice.b, written(alice.a)[0])
    assert styles(received(alice.b)) == {("strikethrough", "front", None)}


def test_a_text_that_the_app_changed_is_hidden_only_once_its_author_agrees(community):
    alice = community.friend()
    dropped = alice.a.send("/hide " + "and so on " * 420)
    choose(alice.a, alice.a.expect("I joined them", button="Hide"), "Drop it")
    typed = alice.a.send("/hide pin--42")
    asked = alice.a.expect("may have made — from --", button="Hide")
    assert dropped.deleted and not typed.deleted and not any(map(is_story, alice.a.messages))
    choose(alice.a, asked, "Hide")
    assert reveal(alice.b, written(alice.a)[0]) == "pin—42" and typed.deleted


@pytest.mark.parametrize(
    ("text", "entity", "changes"),
    [
        ("rm —force", None, ("rewritten",)),
        ("1 « 3", None, ("rewritten",)),
        ("cat «EOF » out", None, ("rewritten",)),
        ("password", ("bold", 2, 2), ("marks_lost",)),
        ("a—b", ("code", 0, 3), ()),
        ("see you 🙂", ("bold", 4, 3), ()),
        ("Москва — это «город»", None, ()),
        ("il a dit « oui »", None, ()),
        ("明天——见", None, ()),
    ],
)
def test_only_signs_of_a_change_lead_to_a_question(text, entity, changes):
    entities = [MessageEntity(*entity)] if entity else []
    message = Message(1, None, Chat(1, "private"), text=text, entities=entities)
    assert Incoming(message).changes(text) == changes

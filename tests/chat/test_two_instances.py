"""Hidden through one bot process, revealed through another, on each kind of database."""

import pytest

from bot.sandbox import Fault
from bot.storage.models import Base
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
)

SECRET = "a\n  line two 👩‍👧 Ж 世\n\n<b>*_ &amp; '); DROP TABLE parts;--"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def community(request, module_deploy, quick_model):
    """On SQLite the stories are a real model's."""
    settings = quick_model if request.param == "postgresql" else {}
    return Community(module_deploy(request.param, **settings))


def test_a_story_posted_by_one_bot_is_read_by_the_other(community):
    alice, bob = community.friend(), community.friend()
    story, panel = hide(alice.a, SECRET)
    assert alice.a.chat.history[0].deleted
    assert [b.label for b in panel.buttons if "Post" in b.label] == ["Post to Book Club"]
    posted = post(alice.a, panel, community.group)
    assert posted.text == story.text
    for message in (story, posted):
        assert not (message.markup or message.reply_to or message.content.entities)
        assert not message.protected
    bob.b.forward(posted)
    secret = received(bob.b)
    assert secret.text == secret.spoiler == SECRET
    assert [m for m in community.sandbox.history if "line two" in m.text and not m.deleted] == [
        secret
    ]


def test_read_once_admits_one_of_the_readers_who_race(community):
    alice, readers = community.friend(), [community.friend() for _ in range(4)]
    story, panel = hide(alice.a, "once")
    choose(alice.a, panel, "Read once")
    assert reveal(alice.b, story) == "once", "the author's reading doesn't count"
    windows = [friend.a if n % 2 else friend.b for n, friend in enumerate(readers)]
    community.sandbox.faults.add(Fault.FLOOD, "editMessageText", when=lambda p: p["text"] == "once")
    for window in windows:
        window.send(story.text)
    ends = [w.expect(lambda m: NOTHING in m.text or "is below" in m.text).text for w in windows]
    assert sorted(NOTHING in end for end in ends) == [False, True, True, True]
    assert sum(m.protected for window in windows for m in window.messages) == 1
    assert refused(alice.a, story)


def test_forget_erases_every_row_that_names_the_user(community):
    alice, bob = community.friend(), community.friend()
    story, _ = hide(alice.a, "mine")
    other, _ = hide(bob.a, "his")
    assert reveal(alice.b, other) == "his"
    alice.a.send("/settings")
    choose(alice.a, alice.a.expect("Your defaults"), "Read once")
    assert str(alice.id) in community.query(everything)
    alice.a.send("/forget")
    choose(alice.a, alice.a.expect("This erases"), "Erase everything")
    community.processes[0].wait_until(
        lambda: str(alice.id) not in community.query(everything), "erasing"
    )
    assert alice.name not in community.query(everything)
    assert all(message.deleted for message in alice.b.chat.history if is_secret(message))
    assert refused(bob.b, story)


def everything(session):
    return repr([session.execute(table.select()).all() for table in Base.metadata.sorted_tables])

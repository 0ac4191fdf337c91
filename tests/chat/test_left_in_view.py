"""What is deleted, what is not, and what its sender is told."""

from bot.chat.ui import texts
from bot.sandbox import Attachment, Fault
from tests.harness.chats import NOTHING, choose, hide, is_secret, reveal


def test_a_hide_that_is_not_quite_typed_right_is_deleted_from_the_group(community):
    alice = community.friend()
    group = alice.chat(community.group)
    ways = [group.send] * 3 + [group.send_rich]
    for send, text in zip(
        ways, ("@a_bot /hide x", "/hide: x", "\u200f/hide x", "/hide x"), strict=True
    ):
        typed = send(text)
        assert alice.a.expect("I deleted it", button="Hide it anyway") and typed.deleted
    chatter = group.send("Use /hide for that.")
    alice.a.send("/help")
    assert alice.a.expect(texts.HELP()) and not chatter.deleted


def test_all_of_an_album_is_deleted_and_its_sender_is_asked_to_look(community):
    alice = community.friend()
    files = [Attachment("document", b"key", name) for name in "ab"]
    sent = alice.chat(community.group).send_album(*files, caption="/hide")
    assert alice.a.expect("If any is still there") and all(message.deleted for message in sent)
    sent = alice.a.send_album(*files, caption="/hide")
    assert texts.STILL_HERE() in alice.a.expect(texts.ONE_FILE()).text
    assert not any(message.deleted for message in sent)


def test_what_cannot_be_hidden_whole_is_said_to_be_still_there(community):
    alice = community.friend()
    sent = alice.a.send_file(Attachment("voice", b"x"), caption="/hide and its PIN")
    assert texts.STILL_HERE() in alice.a.expect(texts.NOTE_OR_WORDS()).text and not sent.deleted
    for kind in ("poll", "dice"):
        alice.a.send_other(kind, "x")
        assert texts.STILL_HERE() in alice.a.expect(texts.NOT_A_SECRET()).text
    alice.a.send_photo()
    assert texts.STILL_HERE() in alice.a.expect(texts.NOT_A_SECRET()).text


def test_a_member_who_cannot_be_checked_is_told_that_the_secret_is_still_there(community):
    alice = community.friend()
    alice.b.send("/hide")
    alice.b.expect("Send the secret")
    community.group.members_hidden = True
    try:
        alice.b.send("my secret")
        assert texts.STILL_HERE() in alice.b.expect(texts.UNCHECKED()).text
    finally:
        community.group.members_hidden = False


def test_a_502_that_arrived_posts_no_second_story(community, faults):
    alice, bob, before = community.friend(), community.friend(), len(community.group.messages)
    story, panel = hide(alice.a, "once")
    faults.add(Fault.BAD_GATEWAY_ARRIVED, "sendMessage", when=lambda p: p["text"] == story.text)
    alice.a.tap(panel, "Post to")
    alice.a.expect("can't tell whether the story reached")
    assert len(community.group.messages) == before + 1
    assert reveal(bob.a, story) == "once"


def test_forget_clears_the_chat_with_every_bot(community):
    alice = community.friend()
    story, _ = hide(alice.a, "all of it")
    reveal(alice.b, story)
    alice.a.send("/forget")
    choose(alice.a, alice.a.expect("This erases"), "Erase everything")
    left = lambda: [m.text for m in (*alice.a.messages, *alice.b.messages)]  # noqa: E731
    community.sandbox.wait(lambda: left() == [texts.FORGOTTEN()], "the chats to be cleared")
    assert any(map(is_secret, alice.b.chat.history))


def test_a_deletion_never_follows_a_group_to_its_new_id(community, faults):
    group = community.basics[1]
    alice = community.friend(group)
    group.promote(community.a)
    late = faults.add(Fault.BAD_GATEWAY, "deleteMessage", bot=community.a, times=None)
    typed = alice.chat(group).send("/hide@a_bot oops")
    late.wait()
    number = typed.id
    group.upgrade()
    others = [alice.chat(group).send("innocent") for _ in range(number)]
    late.cancel()
    assert alice.a.expect("still there: delete it yourself", since=typed)
    assert not any(message.deleted for message in others)


def test_a_reaction_is_not_an_edit(community):
    alice = community.friend()
    message = alice.a.send("hello")
    alice.a.expect(NOTHING)
    for edit_date in (True, False):
        alice.a.react(message, edit_date=edit_date)
    alice.a.send("/help")
    alice.a.expect(texts.HELP())
    assert not [reply for reply in alice.a.messages if texts.EDITED() in reply.text]

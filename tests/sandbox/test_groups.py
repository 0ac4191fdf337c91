"""What a bot sees and may do in a group."""

import pytest
from telegram.error import BadRequest, ChatMigrated, Forbidden

from bot.sandbox import NotPossible


def texts(client):
    return [message.text for message in client.heard()]


def test_a_bot_never_hears_another_bot(a, b, group):
    group.promote(b.account)
    a.send_message(group.id, "/reveal@b_bot")
    assert texts(b) == []


def test_only_admins_and_bots_without_privacy_hear_ordinary_talk(a, b, connect, person, group):
    open_bot = connect("c_bot", privacy=False)
    group.add(open_bot.account)
    group.promote(b.account)
    person.chat(group).send("hello")
    assert [texts(a), texts(b), texts(open_bot)] == [[], ["hello"], ["hello"]]
    assert open_bot.get_me().can_read_all_group_messages
    assert not a.get_me().can_read_all_group_messages


def test_a_reply_reaches_the_bot_replied_to_and_not_the_one_named(a, b, person, group):
    a.send_message(group.id, "A story.")
    person.chat(group).send("/reveal@b_bot", reply_to=group.messages[-1])
    assert [texts(a), texts(b)] == [["/reveal@b_bot"], []]


def test_a_bare_command_reaches_the_bot_that_posted_last(a, b, person, group):
    a.send_message(group.id, "first")
    b.send_message(group.id, "last")
    person.chat(group).send("/help")
    person.chat(group).send("/help@A_Bot")
    assert [texts(a), texts(b)] == [["/help@A_Bot"], ["/help"]]


@pytest.mark.parametrize("basic", [True, False])
def test_a_basic_group_omits_a_replied_message_of_another_bot(sandbox, a, b, person, basic):
    group = sandbox.add_group("Club", person, [a.account, b.account], basic=basic)
    group.promote(b.account)
    a.send_message(group.id, "A story.")
    person.chat(group).send("/reveal", reply_to=group.messages[-1])
    assert a.heard()[0].reply_to_message.text == "A story."
    assert (b.heard()[0].reply_to_message is None) == basic


def test_deleting_another_s_message_takes_the_right_to(a, person, group):
    message = person.chat(group).send("hello")
    group.promote(a.account, can_delete=False)
    with pytest.raises(BadRequest, match="can't be deleted"):
        a.delete_message(group.id, message.id)
    group.promote(a.account)
    a.delete_message(group.id, message.id)
    assert group.messages == []


def test_a_topic_message_looks_like_a_reply_and_answers_need_its_thread(sandbox, a, person):
    forum = sandbox.add_group("Forum", person, [a.account], forum=True)
    topic = forum.add_topic("Books")
    person.chat(forum, topic).send("/hide")
    (message,) = a.heard()
    assert message.reply_to_message.forum_topic_created.name == "Books"
    a.send_message(forum.id, "lost")
    a.send_message(forum.id, "found", message_thread_id=message.message_thread_id)
    assert [m.text for m in person.chat(forum).replies] == ["lost"]
    assert [m.text for m in person.chat(forum, topic).replies] == ["found"]


def test_a_chain_of_replies_is_no_topic(a, person, group):
    a.send_message(group.id, "A story.")
    person.chat(group).send("/reveal", reply_to=group.messages[-1])
    with pytest.raises(BadRequest, match="thread not found"):
        a.send_message(group.id, "x", message_thread_id=a.heard()[0].message_thread_id)


@pytest.mark.parametrize("disguise", ["anonymous", "as_channel"])
def test_an_anonymous_sender_is_a_placeholder(a, person, group, disguise):
    person.chat(group).send("/hide@a_bot", **{disguise: True})
    (message,) = a.heard()
    assert (message.sender_chat.id == group.id) == (disguise == "anonymous")
    assert message.from_user.is_bot and message.from_user.id != person.id


def test_an_upgrade_changes_the_chat_id(sandbox, a, person):
    group = sandbox.add_group("Club", person, [a.account], basic=True)
    old_id = group.id
    a.updates()
    group.upgrade()
    leaving, arriving = (update.message for update in a.updates())
    assert (leaving.chat.id, leaving.migrate_to_chat_id) == (old_id, group.id)
    assert (arriving.chat.id, arriving.migrate_from_chat_id) == (group.id, old_id)
    with pytest.raises(ChatMigrated) as moved:
        a.send_message(old_id, "hello")
    assert moved.value.new_chat_id == group.id < -(2**32)


def test_left_kicked_and_restricted_are_answers(sandbox, a, group):
    reader = sandbox.add_person("Reader")
    statuses = []
    for change in [group.add, group.promote, group.leave, group.kick, group.restrict]:
        change(reader)
        statuses.append(a.get_chat_member(group.id, reader.id).status)
    assert statuses == ["member", "administrator", "left", "kicked", "restricted"]
    group.restrict(reader, is_member=False)
    assert a.get_chat_member(group.id, reader.id).is_member is False
    with pytest.raises(NotPossible):
        reader.chat(group).send("hello")


def test_hidden_members_can_be_looked_up_only_by_an_admin(a, person, group):
    group.members_hidden = True
    with pytest.raises(BadRequest, match="inaccessible"):
        a.get_chat_member(group.id, person.id)
    group.promote(a.account)
    assert a.get_chat_member(group.id, person.id).status == "creator"


def test_a_removed_bot_is_told_and_shut_out(a, group):
    assert a.get_chat(group.id).title == "Club"
    group.kick(a.account)
    assert [u.my_chat_member.new_chat_member.status for u in a.updates()] == ["kicked"]
    with pytest.raises(Forbidden):
        a.send_message(group.id, "hello")


def test_message_ids_start_again_after_an_upgrade(sandbox, a, person):
    group = sandbox.add_group("Club", person, [a.account], basic=True)
    group.promote(a.account)
    old, old_id = person.chat(group).send("secret"), group.id
    group.upgrade()
    new = person.chat(group).send("innocent")
    assert new.id == old.id
    with pytest.raises(ChatMigrated):
        a.delete_message(old_id, old.id)
    a.delete_message(group.id, old.id)
    assert new.deleted and not old.deleted and old in sandbox.history


def test_get_chat_answers_a_bot_that_is_not_in_a_public_group(sandbox, a, person):
    group = sandbox.add_group("Club", person)
    with pytest.raises(BadRequest, match="not found"):
        a.get_chat(group.id)
    group.public = True
    assert a.get_chat(group.id).title == "Club"
    with pytest.raises(Forbidden, match="not a member"):
        a.get_chat_member(group.id, person.id)
    with pytest.raises(Forbidden, match="not a member"):
        a.send_message(group.id, "hello")


def test_forwarding_by_id_gives_the_text_unless_the_group_protects_it(a, person, private, group):
    unheard = person.chat(group).send("A story.")
    assert a.forward_message(person.id, group.id, unheard.id).text == "A story."
    group.protected = True
    with pytest.raises(BadRequest, match="can't be forwarded"):
        a.forward_message(person.id, group.id, unheard.id)
    with pytest.raises(NotPossible, match="protected"):
        private.forward(unheard)

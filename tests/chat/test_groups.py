"""Commands in groups, and what Telegram does to groups."""

import pytest

from bot.chat.ui import texts
from bot.chat.ui.locale import listed
from bot.sandbox import Fault
from tests.harness.chats import choose, hide, is_story, post, received, refused, reveal


def posted_story(community, group, secret):
    alice = community.friend(group)
    return post(alice.a, hide(alice.a, secret)[1], group)


def test_a_reply_is_answered_in_private_once_and_the_command_is_removed(community):
    story, bob = posted_story(community, community.group, "by reply"), community.friend()
    for text in ("/reveal", "/reveal@b_bot"):  # Telegram gives both to the bot replied to.
        command = bob.chat(community.group).send(text, reply_to=story)
        assert received(bob.a).spoiler == "by reply"
        bob.a.expect("Your secret is below")
        assert command.deleted
    assert community.group.messages[-1] is story
    assert not bob.b.messages


@pytest.mark.parametrize("why", ["never started", "blocked"])
def test_a_deep_link_finishes_the_job_for_the_asker_alone(community, why):
    alice, mallory, bob = (
        community.friend(),
        community.friend(),
        community.friend(started=why == "blocked"),
    )
    _, panel = hide(alice.a, "by link")
    choose(alice.a, panel, "Read once")
    story = post(alice.a, panel, community.group)
    if why == "blocked":
        bob.person.block(community.a)
    bob.chat(community.group).send("/reveal", reply_to=story)
    notice = bob.chat(community.group).expect(texts.CONTINUE())
    mallory.chat(community.group).tap(notice, "Open")
    mallory.a.expect(texts.STALE_LINK())
    bob.chat(community.group).tap(notice, "Open")
    assert received(bob.a).spoiler == "by link", "the failed delivery didn't use it up"


def test_a_bare_hide_in_a_topic_leads_to_the_private_chat_and_back(community):
    alice, topic = (
        community.friend(community.forum, started=False),
        community.forum.add_topic("Poetry"),
    )
    window = alice.chat(community.forum, topic)
    command = window.send("/hide@a_bot")
    window.tap(window.expect(texts.CONTINUE()), "Open")
    alice.a.expect("will be posted to Forum")
    alice.a.send("in a topic")
    assert reveal(alice.b, window.expect(is_story)) == "in a topic"
    assert command.deleted
    _, panel = hide(alice.a, "by button")
    choose(alice.a, panel, "Post to Forum › Poetry")
    assert reveal(alice.b, window.expect(is_story)) == "by button"


def test_a_topic_message_is_no_reply_to_the_topic(community):
    bob = community.friend(community.forum)
    bob.chat(community.forum, community.forum.add_topic("Prose")).send("/reveal@a_bot")
    assert bob.a.expect().text == texts.REPLY_UNSEEN()


def test_a_secret_typed_in_a_group_is_deleted_and_its_sender_decides(community):
    alice = community.friend()
    typed = alice.chat(community.group).send("/hide@a_bot oops")
    warning = alice.a.expect("was visible in Book Club. I deleted it")
    assert typed.deleted
    choose(alice.a, warning, "Hide it anyway")
    assert reveal(alice.b, alice.chat(community.group).expect(is_story)) == "oops"

    edited = alice.chat(community.group).send("hello")
    alice.chat(community.group).edit(edited, "/hide edited in")
    choose(alice.a, alice.a.expect("was visible"), "Drop it")
    alice.a.expect(texts.CANCELLED())
    assert edited.deleted


def test_where_the_bot_may_not_delete_it_says_so(community):
    alice = community.friend(community.basics[0])
    typed = alice.chat(community.basics[0]).send("/hide@b_bot oops")
    alice.b.expect("delete it yourself")
    assert not typed.deleted


def test_a_basic_group_omits_another_bots_story_from_a_reply(community):
    group = community.basics[0]
    story, bob = posted_story(community, group, "unseen"), community.friend(group)
    group.promote(community.b)
    group.leave(community.a)
    bob.chat(group).send("/reveal@b_bot", reply_to=story)
    assert bob.b.expect().text == texts.REPLY_UNSEEN()
    assert reveal(bob.b, story) == "unseen"


@pytest.mark.parametrize(("number", "announce"), [(1, True), (2, False)])
def test_old_stories_open_after_an_upgrade_to_a_supergroup(community, number, announce):
    group = community.basics[number]
    story, bob = posted_story(community, group, "before"), community.friend(group)
    _, panel = hide(bob.a, "after")
    group.upgrade(announce=announce)
    assert reveal(bob.b, story) == "before"
    assert reveal(community.friend(group).b, post(bob.a, panel, group)) == "after"
    assert refused(community.friend().b, story)


def test_an_anonymous_admin_is_sent_to_the_private_chat(community):
    story, admin = posted_story(community, community.group, "nameless"), community.friend()
    community.group.promote(admin.person)
    window = admin.chat(community.group)
    window.send("/reveal", reply_to=story, anonymous=True)
    window.expect(texts.ANONYMOUS())
    typed = window.send("/hide oops", anonymous=True)
    window.expect(texts.ANONYMOUS_EXPOSED())
    assert typed.deleted
    assert not admin.a.messages


def test_only_present_members_read_and_doubt_denies(community, faults):
    story, bob = (
        posted_story(community, community.group, "members"),
        community.friend(community.group, community.forum),
    )
    community.group.restrict(bob.person)
    assert reveal(bob.b, story) == "members"
    for depart in (community.group.leave, community.group.kick):
        depart(bob.person)
        assert refused(bob.b, story)
    community.group.restrict(bob.person, is_member=False)
    assert refused(bob.b, story)
    community.group.add(bob.person)
    faults.add(Fault.BAD_GATEWAY, "getChatMember")
    assert reveal(bob.b, story) == "members"
    community.group.members_hidden = True  # Then getChatMember fails for a bot that is no admin.
    try:
        assert refused(bob.b, story)
        assert reveal(bob.a, story) == "members"
    finally:
        community.group.members_hidden = False


def test_the_command_menus_are_registered(community):
    alice = community.friend()
    assert alice.a.menu(community.a) == dict(listed(texts.PRIVATE_COMMANDS))
    assert alice.chat(community.group).menu(community.b) == dict(listed(texts.GROUP_COMMANDS))


def test_writing_in_a_group_is_no_membership_where_telegram_says_otherwise(community):
    story, bob = (
        posted_story(community, community.group, "no guests"),
        community.friend(community.group, community.forum),
    )
    with community.sandbox.outage():
        bob.chat(community.group).send("/reveal", reply_to=story)
        community.group.leave(bob.person)
    assert bob.a.expect(texts.NO_SECRET())

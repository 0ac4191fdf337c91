"""/hide in a private chat, and the buttons under a story."""

import time

from sqlalchemy import select, update

from bot.chat.ui import texts
from bot.storage import stories
from bot.storage.models import ConversationEntry as Entry
from bot.storage.models import JobRow
from bot.values.conversation import Panel
from tests.harness.chats import (
    answer,
    choose,
    hide,
    is_story,
    post,
    received,
    refused,
    reveal,
    written,
)


def test_a_bare_hide_asks_and_takes_text_that_looks_like_a_command(community):
    alice = community.friend()
    alice.a.send("/hide")
    alice.a.expect("Send the secret")
    for send in (alice.a.send_sticker, alice.a.send_photo):
        send()
        alice.a.expect(texts.NOT_A_SECRET())
    sent = alice.a.send("/etc hosts")
    story, _ = written(alice.a)
    assert sent.deleted
    assert reveal(alice.b, story) == "/etc hosts"


def test_progress_is_one_edited_message_that_goes_away(community):
    alice = community.friend()
    with community.deployment.holding(alice):
        alice.a.send("/hide slowly")
        alice.a.expect("Waiting")
        community.query(lambda session: session.execute(update(JobRow).values(progress=0.5)))
        alice.a.expect("50%")
    written(alice.a)
    [status] = [m for m in alice.a.chat.history if m.text.startswith(("Writing", "Waiting"))]
    community.sandbox.wait(lambda: status.deleted, "the progress message to go")
    assert len(status.versions) > 1
    assert status.text.endswith("%")


def test_a_secret_that_a_message_would_alter_comes_as_a_file(community):
    alice = community.friend()
    for data, name in [(b"\xff\0key", "secret.bin"), (b"a\tb\r\n", "secret.txt")]:
        alice.b.send(community.deployment.run("hide", stdin=data).stdout.decode())
        file = received(alice.b).file
        assert (file.data, file.name) == (data, name)


def test_an_oversized_secret_is_refused_unfetched_and_its_message_is_kept(community):
    alice, fetches = community.friend(), len(community.sandbox.calls("getFile"))
    file = alice.a.send_document(bytes(8193), "big", caption="/hide")
    alice.a.expect("over the limit of 8,192 bytes")
    text = alice.a.send("/hide " + "я" * 5000)
    alice.a.expect("over the limit of 8,192 bytes")
    assert not (file.deleted or text.deleted)
    assert len(community.sandbox.calls("getFile")) == fetches


def test_cancel_works_at_each_question_and_while_waiting(community):
    alice = community.friend()
    story, panel = hide(alice.a, "kept")
    steps = [("Passphrase",), ("Readers", "Named people"), ("Back", "Prompt or", "My own prompt")]
    for labels in steps:
        choose(alice.a, panel, *labels)
        alice.a.send("/cancel")
        alice.a.expect(texts.CANCELLED())
    with community.deployment.holding(alice):
        for command in ("/hide", "/hide dropped"):
            alice.a.send(command)
            alice.a.expect()
            alice.a.send("/cancel")
            alice.a.expect(texts.CANCELLED())
    alice.a.send("/cancel")
    alice.a.expect(texts.NOTHING_TO_CANCEL())
    assert list(filter(is_story, alice.a.messages)) == [story]
    assert reveal(alice.a, story) == "kept"


def test_another_story_or_prompt_or_profile_replaces_the_first(community):
    alice = community.friend()
    first, panel = hide(alice.a, "again")
    choose(alice.a, panel, "Write another")
    second, panel = written(alice.a)
    assert (first.deleted, texts.REPLACED() in panel.text) == (True, True)
    choose(alice.a, panel, "Prompt or profile", "My own prompt")
    alice.a.send("a <b>lighthouse</b> {0} %s")
    _, panel = written(alice.a)
    choose(alice.a, panel, "Prompt or profile", "compact")
    last, _ = written(alice.a, match=lambda message: message.id > panel.id)
    assert refused(alice.b, first)
    assert refused(alice.b, second)
    assert reveal(alice.b, last) == "again"
    alice.a.send("/stories")
    assert "a <b>lighthouse</b> {0} %s" in alice.a.expect("1. ").text


def test_settings_become_the_terms_of_new_stories(community):
    alice, bob, carol = community.friend(), community.friend(), community.friend()
    alice.a.send("/settings")
    settings = alice.a.expect("Your defaults")
    choose(alice.a, settings, "Expiry", "1 day", "Read once", "Prompt or profile", "compact")
    choose(alice.a, settings, "Readers", "Named people")
    alice.a.pick_users(bob.person)
    alice.a.expect(f"Profile: compact\nPrompt: a new one each time\nReaders: {bob.name}")
    story, panel = hide(alice.b, "defaults")
    assert f"Readers: {bob.name}\nExpires: 1 day\nRead once: yes" in panel.text
    assert refused(carol.a, story)
    assert reveal(bob.a, story) == "defaults"


def test_an_edited_command_is_not_obeyed(community):
    alice = community.friend()
    message = alice.a.send("/help")
    alice.a.expect("I hide secrets")
    alice.a.edit(message, "/hide second thoughts")
    assert alice.a.expect().text == f"{texts.EDITED()} {texts.STILL_HERE()}"


def test_a_doubled_tap_posts_once(community):
    alice, before = community.friend(), len(community.group.messages)
    _, panel = hide(alice.a, "twice")
    taps = [alice.a.tap(panel, "Post to") for _ in range(2)]
    alice.a.expect("Posted to", since=panel)
    for tap in taps:
        answer(alice.a, tap)
    assert choose(alice.a, panel, "Post to") == texts.ALREADY_POSTED()
    assert len(community.group.messages) == before + 1


def test_stale_and_forged_taps_do_nothing(community):
    alice, mallory = community.friend(), community.friend()
    story, panel = hide(alice.a, "untouched")
    choose(alice.a, panel, "More")
    data, before = (
        [button.data for button in panel.buttons if button.data],
        len(community.group.messages),
    )
    series = data[0].split(":")[1]
    mallory.a.send("/help")
    own = mallory.a.expect()
    junk = ["", "post", "post:zz:0", "menu:me:x", "expiry:me:5", "stories:-1", "fix:1:1:1", "é\0"]
    for forged in (
        *data,
        *junk,
        f"revoke:{series}:0",
        "forget:1",
        "anyway:1",
        "unlock:%",
        "reply:1",
        "resume:1",
        "anyone:talk",
        "talk:-5/",
    ):
        assert answer(mallory.a, mallory.a.tap_data(own, forged)) == texts.STALE(), forged
    assert answer(mallory.a, mallory.a.tap_data(panel, data[0])) == texts.STALE()
    assert answer(mallory.a, mallory.a.tap_data(own, "pick:1")) == texts.OWNER_ONLY()
    assert answer(alice.a, alice.a.tap_data(panel, f"post:{series}:7")) == texts.STALE()
    choose(alice.a, panel, "Done")
    assert answer(alice.a, alice.a.tap_data(panel, data[0])) == texts.STALE()
    assert len(community.group.messages) == before
    assert reveal(alice.a, story) == "untouched"


def test_someone_who_left_a_group_cannot_post_there(community):
    alice = community.friend(community.group, community.forum)
    _, panel = hide(alice.a, "gone")
    community.group.leave(alice.person)
    assert choose(alice.a, panel, "Post to Book Club") == texts.NOT_IN_GROUP()
    assert is_story(post(alice.a, panel, community.forum))


def test_after_an_hour_the_bot_has_neither_the_story_nor_the_secret(community):
    def an_hour_later(session):
        own = Entry.user_id == alice.id
        session.execute(update(Entry).where(own).values(expires_at=Entry.expires_at - 3600))
        return session.scalars(select(Entry.name).where(own, Entry.expires_at > time.time())).all()

    alice = community.friend()
    _, panel = hide(alice.a, "brief")
    [kept] = community.query(an_hour_later)
    assert kept.startswith(Panel.stored_as.format(key="")), "only the buttons"
    assert choose(alice.a, panel, "Post to") == texts.NO_COPY()
    choose(alice.a, panel, "Read once")
    assert not (panel.button("Post to") or panel.button("Write another"))


def test_a_story_is_read_and_not_taken_as_the_answer_to_a_forgotten_question(community):
    alice = community.friend()
    story, panel = hide(alice.a, "to be read")
    alice.b.send("/hide")
    alice.b.expect("Send the secret")
    choose(alice.a, panel, "Passphrase")
    assert reveal(alice.a, story) == reveal(alice.b, story) == "to be read"


def test_a_style_and_first_words_are_chosen_in_the_settings_or_under_a_story(community):
    alice = community.friend()
    alice.a.send("/settings")
    choose(alice.a, alice.a.expect("Your defaults"), "Style or first words", "My own first words")
    alice.a.send("wait -- no :)", raw=True)
    assert texts.STILL_HERE() in alice.a.expect("a chat may rewrite").text
    alice.a.send("Guess what, Mum")
    alice.a.expect("First words: Guess what, Mum")
    first, panel = hide(alice.a, "hi")
    choose(alice.a, panel, "Style or first words", "diary")
    second, _ = written(alice.a)
    assert first.text.startswith("Guess what, Mum") and second.text.startswith("Guess what, Mum")
    [story] = community.query(stories.by_author, alice.id, 0, 5)
    assert "diary" in story.rows[0].prompt
    assert reveal(alice.b, second) == "hi"

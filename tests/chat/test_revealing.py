"""Who gets a secret, how it reaches them, and when a story stops opening."""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

from sqlalchemy import select, update

from bot.chat.ui import texts
from bot.sandbox import Fault
from bot.storage import stories
from bot.storage.models import PartRow, StoryRecord
from bot.values import Policy
from stega_core import hide_with_passphrase, load_model
from tests.harness.chats import (
    NOTHING,
    choose,
    hide,
    is_story,
    post,
    received,
    refused,
    reveal,
    written,
)


def salts(session, author_id):
    return session.scalars(
        select(PartRow.salt).join(StoryRecord).filter_by(author_id=author_id)
    ).all()


def on_disk(community):
    return b"".join(
        path.read_bytes() for path in Path(community.deployment.folder).glob("stega.db*")
    )


def beginning(text):
    """Enough for its row to be found."""
    return re.match(r"(?:[^A-Za-z]*[A-Za-z]){48}\S*", text)[0]


def test_each_way_of_asking_gives_the_secret(community):
    alice, bob = community.friend(), community.friend()
    story, _ = hide(alice.a, "any way")
    ways = [
        lambda: bob.b.paste(story),
        lambda: bob.b.paste(story, alice.a.messages[-1]),
        lambda: bob.b.send(f"/reveal {story.text}"),
        lambda: bob.b.send("/reveal", reply_to=bob.b.messages[0]),
        lambda: bob.b.send_document(story.text.encode("utf-8-sig"), "story.txt"),
    ]
    for ask in ways:
        ask()
        assert received(bob.b).spoiler == "any way"
        bob.b.expect("Your secret is below")


def test_a_copy_that_is_changed_or_cut_inside_its_payload_is_refused_with_the_cause(community):
    alice = community.friend()
    alice.a.send_document(b"\xff" + Random(3).randbytes(60), "key", caption="/hide")
    text = written(alice.a)[0].text
    cut = text.index(" ", len(beginning(text)))
    alice.b.send(f"{text[:cut]} with three more words{text[cut:]}{' And so on.' * 20}")
    alice.b.expect("was changed")
    alice.b.send(text[:cut])
    alice.b.expect("cut short")


def test_someone_who_may_not_read_gets_the_answer_for_an_ordinary_text(community):
    alice, bob, carol = community.friend(), community.friend(), community.friend()
    outsider = community.friend(community.forum)
    story, panel = hide(alice.a, "for Bob")
    assert reveal(outsider.b, story) == "for Bob", "until it is posted, any admitted person may"
    choose(alice.a, panel, "Read once", "Readers", "Named people")
    alice.a.pick_users(bob.person, outsider.person)
    post(alice.a, alice.a.expect(f"Readers: {bob.name}"), community.group)

    def answers(window, text):
        window.send(text)
        window.expect(NOTHING)
        return [(m.text, [b.label for b in m.buttons], len(m.versions)) for m in window.replies]

    ordinary = answers(carol.b, "It was a plain day, and nothing at all was hidden in it. " * 5)
    for window in (carol.b, outsider.a):
        assert answers(window, story.text) == ordinary
        assert answers(window, story.text[:150]) == ordinary
    assert reveal(bob.b, story) == "for Bob"
    assert refused(bob.b, story)


def test_revoking_expiring_and_reading_once_wipe_the_salt_from_the_disk(community):
    bob = community.friend()

    def revoke(alice, story, panel):
        assert reveal(bob.b, story) == "short-lived"
        alice.b.send("/stories")
        listing = alice.b.expect(f"Open. Read by {bob.name}.")
        assert choose(alice.b, listing, "Revoke 1") == texts.REVOKED()

    def expire(alice, story, panel):
        choose(alice.a, panel, "Expiry", "10 minutes")
        assert reveal(bob.b, story) == "short-lived"
        sooner = (
            update(StoryRecord)
            .filter_by(author_id=alice.id)
            .values(expires_at=StoryRecord.expires_at - 600)
        )
        community.query(lambda session: session.execute(sooner))
        community.processes[0].wait_until(lambda: not community.query(salts, alice.id), "the sweep")

    def read_once(alice, story, panel):
        choose(alice.a, panel, "Read once")
        assert reveal(bob.b, story) == "short-lived"

    for end in (revoke, expire, read_once):
        alice = community.friend()
        story, panel = hide(alice.a, "short-lived")
        [salt] = community.query(salts, alice.id)
        assert salt in on_disk(community)
        end(alice, story, panel)
        assert salt not in on_disk(community)
        assert refused(bob.a, story)
        assert refused(alice.a, story)
        assert community.deployment.run("reveal", stdin=story.text.encode()).returncode == 1


def test_a_passphrase_guards_a_story_and_guesses_are_limited(community):
    alice, bob, mallory = community.friend(), community.friend(), community.friend()
    story, panel = hide(alice.a, "guarded")
    choose(alice.a, panel, "Passphrase")
    typed = [alice.a.send("caf\xe9 noir")]
    alice.a.expect(texts.EASILY_GUESSED())
    alice.a.expect("Passphrase: set")
    assert not [m for m in alice.a.messages if "one that you may use" in m.text]
    mallory.b.forward(mallory.b.send(story.text))
    mallory.b.expect(texts.ASK_PASSPHRASE())
    for guess in "abcde":
        typed.append(mallory.b.send(guess))
        mallory.b.expect("not this story's passphrase")
    typed.append(mallory.b.send("caf\xe9 noir"))
    mallory.b.expect("too many passphrases")
    bob.b.send(story.text)
    bob.b.expect(texts.ASK_PASSPHRASE())
    typed.append(bob.b.send("cafe\u0301 noir"))
    assert received(bob.b).spoiler == "guarded"
    assert all(message.deleted for message in typed)


def test_a_passphrase_story_from_the_command_line_opens_part_by_part(community, quick_model):
    model = load_model(quick_model["model"], threads=1)
    bob, secret = community.friend(), b"\xff" + Random(1).randbytes(49)
    first, second = hide_with_passphrase(model, "sesame", secret, profile="flc")
    bob.b.send(second)
    choose(bob.b, bob.b.expect(NOTHING), "It has a passphrase")
    bob.b.send("sesame")
    bob.b.expect("part 1 is missing")
    bob.b.send(first)
    assert received(bob.b).file.data == secret


def test_the_parts_of_a_long_secret_are_gathered_across_messages_and_instances(community):
    alice, bob, secret = community.friend(), community.friend(), b"\xff" + Random(2).randbytes(165)
    alice.a.send_document(secret, "key", caption="/hide")
    panel, before = alice.a.expect("took 2 stories"), len(community.group.messages)
    last = [message.text for message in alice.a.messages if is_story(message)][-1]
    community.sandbox.faults.add(Fault.TIMEOUT, "sendMessage", when=lambda p: p["text"] == last)
    alice.a.tap(panel, "Post to")
    alice.a.expect("tap again")
    post(alice.a, panel, community.group)
    first, second = community.group.messages[before:]
    assert is_story(first)
    bob.a.forward(second)
    bob.a.expect("part 1 is missing")
    bob.b.forward(first)
    assert received(bob.b).file.data == secret


def test_a_story_opens_though_another_shares_its_first_twelve_words(community):
    alice = community.friend()
    story, _ = hide(alice.a, "one of two")
    [row] = community.query(stories.by_author, alice.id, 0, 1)[0].rows
    twin = replace(row, series=b"twin", spare_digest=b"other words")
    community.query(stories.add, [twin], alice.id, Policy(), False)
    assert reveal(alice.b, story) == "one of two"


def test_a_story_that_is_no_longer_for_you_takes_a_passphrase_as_any_text_does(community):
    alice, bob = community.friend(), community.friend(community.group, community.forum)
    _, panel = hide(alice.a, "members only")
    choose(alice.a, panel, "Passphrase")
    alice.a.send("sesame")
    story = post(alice.a, alice.a.expect("Passphrase: set"), community.group)
    bob.b.send(beginning(story.text))  # A whole one would be tried as an older format's too.
    bob.b.expect(texts.ASK_PASSPHRASE())
    community.group.kick(bob.person)
    typed = bob.b.send("sesame")
    refusal = bob.b.expect("no longer open").text
    assert typed.deleted
    bob.a.send("It was a plain day.")
    choose(bob.a, bob.a.expect(NOTHING), "It has a passphrase")
    bob.a.send("sesame")
    assert bob.a.expect("no longer open").text == refusal

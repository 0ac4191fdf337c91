"""Five people talk inside a group of thirty that their manager owns, through two bots.

Neither bot is an admin. The tests are one story, and each goes on from the last.
"""

import itertools
import re
import time
from functools import partial
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from bot.chat.ui import storyteller, talk, texts
from bot.sandbox import Fault
from bot.storage.models import ChatMessage, PersonRow
from tests.harness.chats import approve, choose, is_secret, received

DAY = 86400
NAMES = ["Olga", "Pavel", "Quinn", "Rosa", "Samir"]
TELLING = re.compile("|".join(["secret|hide|reveal|circle|invit|owner", *NAMES]), re.IGNORECASE)


@pytest.fixture(scope="module")
def world(module_deploy, quick_model):
    deployment = module_deploy(disguise=True, story_seconds=0, **quick_model)
    sandbox = deployment.sandbox
    bots = sandbox.add_bot("a_bot"), sandbox.add_bot("b_bot")
    five = [sandbox.add_person(name) for name in NAMES]
    manager, *others = (sandbox.add_person(f"Member {number}") for number in range(25))
    group = sandbox.add_group("Works", manager, [*five, *others, *bots])
    group.members_hidden = True
    processes = [deployment.bot(bot, wait=False) for bot in bots]
    link = re.findall(r"https://t\.me/\S+", processes[0].ready().log)[0]
    processes[1].ready()
    overview = (owner := five[0].open_link(link)).expect(button="Admit a group")
    world = SimpleNamespace(
        deployment=deployment,
        sandbox=sandbox,
        bots=bots,
        group=group,
        owner=owner,
        first_steps=overview.text,
        askers=itertools.cycle(zip(others[:12], bots * 6, strict=True)),
    )
    choose(owner, overview, "Admit a group")
    owner.pick_chat(group)
    owner.expect("Groups: Works")
    for person in five[1:]:
        owner.send("/invite")
        guest = person.open_link(owner.expect("works once").text.split()[-1])
        guest.send("Olga sent me. Is this the secret chat?")
        guest.expect(storyteller.CHATTER())
        approve(owner, guest)
    world.circle = [person.chat(bots[number > 2]) for number, person in enumerate(five)]
    for window in world.circle:
        start_talking(window)
    return world


def start_talking(window):
    window.send("/talk")
    choose(window, window.expect("Who may read it?"), "The whole circle")


def say(window, text, **options):
    """Returns its receipt."""
    window.send(text, **options)
    return window.expect("is waiting for the next story", button="Withdraw")


def ask_until_carried(world, receipts, group=None):
    """Members outside the circle ask for a story for each. Returns the stories."""
    stories = []
    for receipt in receipts:
        person, bot = next(world.askers)
        window = person.chat(group or world.group)
        asked = window.send(f"/story@{bot.username}")
        stories.append(window.expect(lambda message, asked=asked: message.reply_to is asked))
        world.sandbox.wait(lambda receipt=receipt: "carries" in receipt.text, "the next in order")
    return stories


def tap_notice(world, window):
    def notice():
        return next((m for m in window.messages if m.text == talk.NOTICE()), None)

    with world.sandbox.world.changing():  # So that no newer one replaces it meanwhile.
        window.tap(world.sandbox.wait(notice, "a notice"), "Read it")


def secrets_in(window):
    """Without the quotations that replies come with."""
    return [m for m in window.chat.history if is_secret(m) and m.spoiler == m.text]


def telling(window):
    """Those of its messages, its keyboard and its menu that give something away."""
    messages = [(message.text, message.markup) for message in window.messages]
    shown = map(repr, [messages, window.keyboard, window.menu(window.chat.bots[0])])
    return list(filter(TELLING.search, shown))


def is_bare(window):
    """It has only what anyone's has who opened a link."""
    return all(m.text == storyteller.GREETING() or "/start" in m.text for m in window.messages)


def has_read(window, count):
    return sum(bool(message.button("Reply")) for message in window.messages) >= count


def test_the_owner_is_told_what_is_left_to_do_in_order(world):
    steps = world.first_steps.partition("in order:")[2].strip().splitlines()
    wanted = [
        "1. Add me",
        '2. Tap "Admit a group"',
        '3. Tap "Daily',
        "4. Send /start",
        "5. Send /inv",
    ]
    assert [step[: len(start)] for step, start in zip(steps, wanted, strict=True)] == wanted
    assert "no admin's rights" in steps[0] and "@b_bot" in steps[3]
    findings = world.deployment.run("doctor", bot_token=world.bots[0].token, model="/none").stdout
    [left] = re.findall(rb"note +circle.*", findings)
    assert b'1. In /admin, set "Daily stories"' in left


def test_ten_messages_reach_all_five_in_ten_taps_and_none_of_them_writes_in_the_group(world):
    circle, taps, sent = world.circle, len(world.sandbox.world.taps), []
    for replier in (None, circle[1]):
        receipts = []
        for window in circle:
            sent.append((window, f"note {len(sent)}"))
            replied = secrets_in(window)[0] if window is replier else None
            receipts.append(say(window, sent[-1][1], reply_to=replied))
        ask_until_carried(world, receipts)
        for window in circle:
            tap_notice(world, window)
        for window in circle:
            wanted = [text for author, text in sent if author is not window]
            world.sandbox.wait(partial(has_read, window, len(wanted)), "the last message")
            assert [message.text for message in secrets_in(window)] == wanted
    assert len(world.sandbox.world.taps) - taps == 10
    assert not {message.sender for message in world.group.history} & {w.person for w in circle}
    assert len(world.group.messages) == 20
    assert circle[0].expect("In answer to Olga").spoiler == "note 0"


def test_a_day_later_no_chat_holds_a_word_of_it(world):
    windows = [window.person.chat(bot) for window in world.circle for bot in world.bots]
    outsider = next(world.askers)[0].chat(world.bots[0])
    outsider.send("/help")
    outsider.expect(storyteller.GREETING())

    def a_day_passes(session):
        now, ends, seen = time.time(), ChatMessage.expires_at, PersonRow.seen_at
        session.execute(update(ChatMessage).where(ends > now + DAY).values(expires_at=ends - DAY))
        session.execute(update(PersonRow).where(seen > now - DAY).values(seen_at=seen - DAY))

    world.sandbox.faults.add(
        Fault.BAD_GATEWAY_ARRIVED, "sendMessage", when=lambda p: "/revoke" in p["text"]
    )
    world.owner.send("/help")
    world.sandbox.wait(
        lambda: sum("/revoke" in message.text for message in world.owner.replies) == 2,
        "the help, and a copy whose id the bot never learns",
    )
    assert all(len(telling(window)) == 3 for window in world.circle)
    world.sandbox.age(DAY)

    def is_clean():  # A message's id is noted a moment after it is sent.
        world.deployment.query(a_day_passes)
        return all(map(is_bare, windows)) and not any(map(telling, windows))

    world.deployment.processes[0].wait_until(is_clean, "the chats to be cleared", 90)
    assert len(outsider.messages) == 2, "a storyteller deletes nothing"

    phone = world.circle[4]
    for text, answer in (("/help", storyteller.GREETING()), ("hi", storyteller.CHATTER())):
        typed = phone.send(text)
        assert phone.expect().text == answer
    assert typed.deleted and not telling(phone)


def test_someone_who_is_kicked_still_reads_and_writes(world):
    owner, kicked = world.owner, world.circle[3]
    world.group.kick(kicked.person)
    for window in (owner, kicked):
        start_talking(window)
    ask_until_carried(world, [say(owner, "still here?")])
    tap_notice(world, kicked)
    secret = received(kicked)
    kicked.tap(kicked.expect(button="Only to Olga"), "Only to Olga")
    kicked.expect("Send your answer, for Olga in Works")
    receipt = say(kicked, "yes", reply_to=secret)
    assert secret.text == "still here?" and receipt.text.endswith("Readers: Olga")
    kicked.send("and a second line")
    kicked.expect("Should this message go to Olga in Works?")
    world.answer, *_ = ask_until_carried(world, [receipt])


def test_someone_who_is_removed_finds_a_cleared_chat_and_hears_nothing(world):
    owner, removed = world.owner, world.circle[2]
    start_talking(removed)
    say(removed, "unsent")
    before = len(removed.chat.history)
    owner.send("/admin")
    choose(owner, owner.expect(button="Remove people"), "Remove people")
    owner.pick_users(removed.person)
    owner.expect("Removed: Quinn")
    world.sandbox.wait(
        lambda: is_bare(removed) and not telling(removed) and not removed.keyboard, "a cleared chat"
    )
    assert {m.text for m in removed.chat.history[before:]} <= {"…"}


def test_when_the_bots_are_kicked_what_was_posted_opens_and_what_waits_moves(world):
    owner, friend = world.owner, world.circle[1]
    start_talking(friend)
    receipt = say(friend, "move on")
    for bot in world.bots:
        world.group.kick(bot)
    owner.expect("@a_bot was removed from Works")
    friend.expect("Your secrets go on waiting")
    tap_notice(world, owner)
    owner.expect("Find it in Works")
    owner.forward(world.answer)
    assert received(owner).text == "yes"

    members = [person for person, _ in itertools.islice(world.askers, 12)]
    other = world.sandbox.add_group("Choir", owner.person, [*members, *world.bots])
    owner.send("/admin")
    choose(owner, owner.expect("I can't use Works", button="Admit a group"), "Admit a group")
    owner.pick_chat(other)
    friend.expect("wait for a story in Choir")
    world.moved, *_ = ask_until_carried(world, [receipt], other)
    owner.send("/inbox")
    choose(owner, owner.expect("Pavel · Choir"), "Read all")
    assert received(owner).text == "move on"


def test_the_owner_revokes_every_story_with_one_command(world):
    owner, friend = world.owner, world.circle[1]
    say(friend, "never")
    friend.send("/revoke")
    asked = friend.expect(button="Revoke all of mine")
    forged = asked.buttons[0].data.replace("own", "circle")
    assert world.sandbox.answer(friend.tap_data(asked, forged)) == texts.OWNER_ONLY()
    owner.send("/revoke")
    choose(owner, owner.expect(button="whole circle"), "whole circle")
    world.sandbox.wait(lambda: is_bare(friend) and not telling(friend), "the chat to be cleared")
    owner.forward(world.moved)
    owner.expect(texts.NO_SECRET())
    friend.send("/stories")
    assert "Open" not in friend.expect("Revoked").text
    assert not [message for message in friend.messages if message.button("Withdraw")]

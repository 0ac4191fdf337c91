"""From a fresh `stega init`: an owner, a friend, and those who find only a storyteller."""

import re
import time
from types import SimpleNamespace

import pytest

from bot.chat.ui import outcomes, storyteller, talk, texts
from bot.chat.ui.locale import listed
from bot.sandbox import Attachment
from bot.sandbox.state import Member
from tests.harness.chats import answer, approve, choose, hide, is_story, received

GIVEAWAY = re.compile(
    r"hid[ei]|secret|reveal|passphrase|owner|Olga|steg|circle|invit|admit|operator", re.IGNORECASE
)


def invite(world, host, name):
    host.send("/invite")
    link = host.expect("works once").text.split()[-1]
    person = world.sandbox.add_person(name)
    window = person.open_link(link)
    approve(host, window)
    return window, link


def member(world, name):
    world.group.add(person := world.sandbox.add_person(name))
    return person.chat(world.bot)


def tell(world, window, topic=""):
    group = window.person.chat(world.group)
    asked = group.send(f"/story {topic}")
    return group.expect(lambda message: message.reply_to is asked)


@pytest.fixture(scope="module")
def world(module_deploy, quick_model):
    deployment = module_deploy(story_seconds=0, stories_per_hour=3, **quick_model)
    sandbox = deployment.sandbox
    bot, olga = sandbox.add_bot("tales_bot"), sandbox.add_person("Olga")
    group = sandbox.add_group("Book Club", olga, [bot])
    group.promote(bot)
    assert deployment.run("init", stdin=bot.token.encode()).returncode == 0
    (folder := deployment.folder / "process-1").mkdir()
    (folder / ".env").write_bytes((deployment.folder / ".env").read_bytes())
    process = deployment.bot(bot, bot_token=None, allowed_chats=group.id)
    owner = olga.open_link(re.findall(r"https://t\.me/\S+", process.log)[0])
    owner.expect(button="Admit people")
    world = SimpleNamespace(
        deployment=deployment, sandbox=sandbox, bot=bot, group=group, owner=owner
    )
    world.friend, world.used_link = invite(world, owner, "Finn")
    group.members[world.friend.person] = Member("member")
    draft, panel = hide(owner, "at nine")
    dora = member(world, "Dora")
    world.decoy = tell(world, dora)
    choose(owner, panel, "next story")
    assert draft.deleted and panel.button("Withdraw") and "Likely wait: 1 hour" in panel.text
    world.carrier = tell(world, dora, "a lighthouse")
    owner.expect("carries your secret")
    return world


def test_the_circle_reads_a_carrier_and_finds_nothing_in_a_decoy(world):
    world.friend.forward(world.carrier)
    assert received(world.friend).text == "at nine"
    world.friend.forward(world.decoy)
    world.friend.expect(texts.NO_SECRET())
    world.owner.send("/stories")
    assert "a lighthouse" in world.owner.expect("Read by Finn").text
    world.sandbox.wait(lambda: "hide" in world.friend.menu(world.bot), "the circle's menu")
    assert world.friend.person.chat(world.group).menu(world.bot) == dict(
        listed(storyteller.GROUP_COMMANDS)
    )


@pytest.mark.parametrize("is_member", [False, True], ids=["stranger", "member"])
def test_an_outsider_finds_only_a_storyteller(world, is_member):
    bot = world.bot
    window = member(world, "Mia") if is_member else world.sandbox.add_person("Sam").chat(bot)
    group, before = window.person.chat(world.group), len(world.group.history)

    def answers(act):
        act()
        window.expect()
        last = window.send("/help")
        window.expect(lambda message: message.id > last.id)
        mine = [m for m in window.messages if m.sender is bot and m.id < last.id]
        return [(m.text, m.markup) for m in mine if m.id == last.id - 1]

    def said(text):
        return answers(lambda: window.send(text))

    assert said("/start") == [(storyteller.GREETING(), None)]
    commands = [
        "hide",
        "hide x",
        "reveal",
        "stories",
        "settings",
        "cancel",
        "forget",
        "admin",
        "invite",
        "invites",
        "revoke",
        "inbox",
        "talk",
        "leave",
    ]
    assert [said(f"/{command}") for command in commands] == [said("/weather")] * len(commands)
    show = window.forward if is_member else lambda message: window.send(message.text)
    assert answers(lambda: show(world.carrier)) == answers(lambda: show(world.decoy)) == said("hi")
    for kind in ("document", "voice", "photo"):
        answers(lambda kind=kind: window.send_file(Attachment(kind, b"x", "a"), caption="/hide"))
    answers(lambda: window.pick_users(window.person, request_id=1))
    links = [
        world.used_link,
        *(f"https://t.me/tales_bot?start={x}" for x in ("x" * 24, "owner-x", "go-x")),
    ]
    for link in links:
        assert answers(lambda link=link: window.person.open_link(link)) == said("/start")
    greeting = window.messages[-1]
    taps = [
        window.tap_data(greeting, data)
        for data in (
            "pick:1",
            "stories:0",
            "forget:1",
            "keep",
            "slots",
            "open:00",
            "read",
            "letin:x",
            "revokeall:1:circle",
            "notices:1:inbox",
            "x",
        )
    ]
    assert {world.sandbox.answer(tap) for tap in taps} == {storyteller.STALE()}
    said("hi")
    window.edit(next(m for m in reversed(window.messages) if m.text == "hi"), "/hide x")
    refusal = said("/story " + "x" * 600)
    assert refusal == [
        (storyteller.BAD_TOPIC() if is_member else storyteller.REFUSALS["no_stories"](), None)
    ]
    if is_member:
        typed = [
            group.send(text, reply_to=world.carrier) for text in ("/reveal", "/hide x", "/hide")
        ]
        said("/help")
        assert world.group.history[before:] == typed and not any(m.deleted for m in typed)
    with world.deployment.locked():
        window.send("/hide x")
        window.expect(storyteller.BUSY())
    window.expect(storyteller.UNKNOWN_COMMAND())

    seen = [m.text for m in window.chat.history if m.sender is bot]
    seen += [f"{n} {words}" for w in (window, group) for n, words in w.menu(bot).items()]
    seen += [window.description(bot), window.description(bot, short=True)]
    assert all(seen) and not [words for words in seen if GIVEAWAY.search(words)]


def test_no_word_for_outsiders_gives_the_bot_away():
    words = [value for name, value in vars(storyteller).items() if name.isupper()]
    assert len(words) > 9 and not GIVEAWAY.search(repr(words))


def test_only_someone_whom_the_inviter_approves_joins_and_a_link_can_be_withdrawn(world):
    owner, links = world.owner, []
    for _ in range(2):
        owner.send("/invite")
        links.append(owner.expect("works once").text.split()[-1])
    snoop = world.sandbox.add_person("Finn", "the_manager").open_link(links[0])
    choose(owner, owner.expect(f"{snoop.person.id}, @the_manager", button="Approve"), "Decline")
    assert owner.messages[-1].versions[0][1] == "…", "all that an alert shows"
    late = world.sandbox.add_person("Late").open_link(links[1])
    asked = owner.expect("Late has opened", button="Approve")
    owner.send("/invites")
    listing = owner.expect("Open links")
    choose(owner, listing, listing.buttons[-1].label)
    assert choose(owner, asked, "Approve") == texts.STALE()
    approve(owner, world.sandbox.add_person("Rae").open_link(links[0]))
    for window in (snoop, late):
        window.send("/help")
        window.expect(storyteller.GREETING())
        assert {m.text for m in window.messages if m.sender is world.bot} == {
            storyteller.GREETING()
        }


def test_outsiders_meet_the_storyteller_in_their_own_language(world):
    window = member(world, "Iván")
    window.person.language = "es-MX"
    window.send("/hide x")
    assert window.expect().text == "No conozco ese comando. Prueba /story."
    window.person.language = "ru"
    assert "истори" in window.description(world.bot) and [*window.menu(world.bot)] == [
        "story",
        "help",
    ]


def test_a_secret_typed_in_the_group_is_deleted_and_its_warning_waits_in_private(world):
    window, _ = invite(world, world.owner, "Bea")
    world.group.add(window.person)
    window.person.block(world.bot)
    before = len(world.group.history)
    typed = window.person.chat(world.group).send("/hide oops")
    world.sandbox.wait(
        lambda: any(c.status == 403 for c in world.sandbox.calls("sendMessage")), "403"
    )
    window.send("/start")
    assert window.expect("was visible") and typed.deleted
    assert world.group.history[before:] == [typed]


def test_an_invitation_opens_no_story_that_was_posted_before_it(world):
    window = world.sandbox.add_person("Eve").chat(world.bot)
    world.group.members[window.person] = Member("member")
    world.owner.send("/invite")
    window.person.open_link(world.owner.expect("works once").text.split()[-1])
    assert "/invite" not in approve(world.owner, window).text
    window.send("/inbox")
    assert window.expect(talk.EMPTY())
    window.forward(world.carrier)
    assert window.expect(texts.NO_SECRET())


def test_nothing_that_stands_out_is_offered_and_a_decoy_is_not_sent_on(world):
    friend, _ = invite(world, world.owner, "Ida")
    world.group.add(friend.person)
    _, panel = hide(friend, "hi")
    assert not panel.button("Post to") and "/reveal" not in texts.HELP()
    series = panel.button("Done").data.split(":")[1]
    assert answer(friend, friend.tap_data(panel, f"post:{series}:0")) == outcomes.words("no_ride")
    assert [button.label for button in panel.buttons if button.data][1:] == ["More", "Done"]
    friend.send("/talk")
    choose(friend, friend.expect("Who may read it?"), "The whole circle")
    friend.expect("It will ride in the next story")
    friend.send(f"Tales, [29.12.2026 15:02]\n{world.decoy.text}")
    assert friend.expect(texts.NO_SECRET())
    friend.send("/leave")
    friend.expect(talk.LEFT())


def test_a_bot_that_is_no_admin_warns_of_each_command_left_in_the_group(world):
    window, _ = invite(world, world.owner, "Noor")
    world.group.add(window.person)
    world.group.add(world.bot)  # As an ordinary member.
    before, commands = len(world.group.history), ["reveal", "hide", "inbox", "invite", "talk Fri 6"]
    try:
        for command in commands:
            window.person.chat(world.group).send(f"/{command}")
            warning = window.expect(f"Your /{command.split()[0]} message was visible in Book Club")
            assert "delete it yourself" in warning.text
    finally:
        world.group.promote(world.bot)
    assert {m.sender for m in world.group.history[before:]} == {window.person}


def test_the_owner_chooses_who_may_invite_and_sees_who_did(world):
    owner, friend = world.owner, world.friend
    friend.send("/invite")
    friend.expect(outcomes.words("may_not_invite"))
    for button, label in (("Let people invite", "you, Finn"), ("Stop them", "you\n")):
        owner.send("/admin")
        choose(owner, owner.expect(button=button), button)
        owner.pick_users(friend.person)
        overview = owner.expect(f"May invite: {label}")
        if button != "Stop them":
            guest, _ = invite(world, friend, "Gus")
            friend.send("/invite")
            unused = friend.expect("works once").text.split()[-1]
    assert "Gus, by Finn" in overview.text
    world.sandbox.add_person("Late").open_link(unused).expect(storyteller.GREETING())
    world.sandbox.wait(lambda: "hide" in guest.menu(world.bot), "the menu")
    choose(owner, overview, "Remove people")
    owner.pick_users(guest.person)
    world.sandbox.wait(lambda: "hide" not in guest.menu(world.bot), "the menu to go")
    world.group.add(guest.person)
    assert is_story(tell(world, guest)), "silence would mark him"
    guest.send("/forget")
    choose(guest, guest.expect(texts.CONFIRM_FORGET()), "Erase everything")
    assert guest.expect(texts.FORGOTTEN())


def test_the_owner_sets_daily_stories_and_a_secret_waits_until_it_is_withdrawn(world):
    owner, friend = world.owner, world.friend
    owner.send("/admin")
    choose(owner, owner.expect(button="Daily stories"), "Daily stories")
    owner.send("9:00 Mars")
    owner.expect(outcomes.words("bad_zone"))
    later = time.strftime("%H.%M", time.gmtime(time.time() + 6 * 3600))
    owner.send(f"{later}, utc")
    owner.expect(texts.SAVED())
    choose(friend, hide(friend, "hi")[1], "next story")
    friend.send("/stories")
    choose(friend, friend.expect("waiting for the next story in Book Club"), "Withdraw")
    friend.send("/stories")
    assert friend.expect(texts.NO_STORIES())


def test_members_stories_have_limits_of_their_own_and_doctor_looks_from_outside(world):
    window = member(world, "Max")
    group = window.person.chat(world.group)
    with world.deployment.holding(window.person, "story"):
        for _ in range(4):
            group.send("/story")
        group.expect(storyteller.REFUSALS["too_many_stories"]())
        findings = world.deployment.run("doctor", model="/none").stdout
        assert b"ok    disguise" in findings and b"/setprivacy" not in findings
        world.bot.name = "Secret tales"
        assert b"name gives it away" in world.deployment.run("doctor", model="/none").stdout

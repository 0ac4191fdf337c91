"""A room's invitation and its voice, as people pass them on, and as an enemy might make them."""

import textwrap
from dataclasses import replace
from random import Random

import pytest

from stega_core import AddressBook, Room, errors
from stega_core.keys.address_book import invitations, room_voices
from stega_core.keys.address_book.chain import Chain

DAY = 20_800
VOICE = ("anyone up for {0} <b>lunch</b>?", "lol no way", "I think the later train is better")
ROOM = Room.create("Café 俱乐部", "Ann", "0123abcd", DAY, days=7, voice=VOICE)
LINE = invitations.line(invitations.packed(ROOM, DAY))


@pytest.mark.parametrize(
    "copy",
    [
        LINE.upper().encode(),
        f"Ann, [29.12.2026 15:02]\njoin us: {LINE} see you there",
        "\ufeff```\r\n> " + "\r\n> ".join(textwrap.wrap(LINE, 40)) + "\r\n```",
        f"{LINE}\n\n{LINE}",
        invitations.packed(ROOM, DAY),
    ],
)
def test_an_invitation_is_found_however_it_was_passed_on(copy):
    assert invitations.accept(copy, " Bob ", DAY) == replace(ROOM, me="Bob")


def forged(words, days=7):
    head = invitations.packed(ROOM, DAY)[2:31]
    body = (35 + len(words)).to_bytes(2) + head[:24] + bytes([days]) + head[25:] + words
    return invitations.line(invitations._checked(body))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello", "no invitation"),
        (LINE[:-9], "cut short"),
        (LINE + invitations.line(invitations.packed(ROOM.renewed(DAY), DAY)), "several"),
        (LINE.encode("utf-16"), "UTF-16"),
        (LINE + " " * 70_000, "too long"),
        (invitations.line(invitations.packed(ROOM.confirming(DAY + 9), DAY + 9)), "clock"),
        (forged(b"en\nClub", days=0), "1 to 90 days"),
        (forged(b"en\n\x1b[2JClub"), "no control characters"),
        (forged(b"en\n" + b"x" * 33), "1 to 32 characters"),
        (forged("en\n\u200b".encode()), "some of them visible"),
        (forged(b"en\n\xff"), "not UTF-8"),
        (forged(b"xx\nClub"), "language"),
        (forged(b"en\nClub" + b"\nhi" * 17), "at most 16 lines"),
        (forged("en\nClub\n\u202eevil".encode()), "no control characters"),
    ],
    ids=lambda _: "",  # An invitation is random, and every worker must collect the same names.
)
def test_a_damaged_or_hostile_invitation_is_refused_with_its_cause(text, cause):
    with pytest.raises(errors.InvalidInvitation, match=cause):
        invitations.accept(text, "Bob", DAY)


def test_no_changed_character_passes_unnoticed():
    rng = Random(1)
    for at in range(len(LINE) - 1):  # The last has bits to spare.
        changed = LINE[:at] + rng.choice("abcd".replace(LINE[at], "")) + LINE[at + 1 :]
        with pytest.raises(errors.InvalidInvitation):
            invitations.accept(changed, "Bob", DAY)


def test_an_invitation_takes_the_place_of_no_other_room_and_of_no_newer_key():
    book = AddressBook().with_room(ROOM.renewed(DAY))
    with pytest.raises(errors.InvalidInvitation, match="before the room's key was renewed"):
        book.joining(invitations.accept(LINE, "Ann", DAY))
    with pytest.raises(errors.InvalidRoom, match="looks like that"):
        book.joining(Room.create("CAFÉ\u200b 俱乐部", "Ann", "0123abcd", DAY))


MESSAGES = ["shall we say the usual place?", "note: bring the cards", "ok see you at 7"]


@pytest.mark.parametrize(
    "layout",
    [
        "{text}",
        "{name}, [29.12.2026 15:02]\n{text}\n",
        "[29/12/2026 15:02] {name}: {text}",
        "29/12/2026, 3:02 pm - {name}: {text}",
        "\u200e[29/12/26, 15:02:11] {name}: {text}",
        "{name} 2026/12/29 15:02\r\n{text}",
        "{name} — Today at 3:02 PM\n{text}",
        "{name}: {text} https://example.org/a @{name}",
        "[15:02] <{name}> {text}",
        "{name}، [۱۴۰۵/۱۰/۸ ۱۵:۰۲]\n{text}",
    ],
)
def test_a_voice_is_taken_as_people_copy_a_chat(layout):
    names = ["Ann", "李明", "Bob"]
    copied = "\n".join(layout.format(name=n, text=t) for n, t in zip(names, MESSAGES, strict=True))
    assert room_voices.messages_in(copied) == MESSAGES


def test_a_voice_keeps_the_latest_messages_that_fit():
    messages = [f"message number {n}" for n in range(40)] + ["x" * 201]
    assert room_voices.chosen(messages) == tuple(messages[24:40])
    with pytest.raises(errors.InvalidVoice, match="at least 3"):
        room_voices.chosen(messages[-3:])


def test_a_text_that_repeats_a_stretch_of_the_voice_is_noticed():
    assert room_voices.quotes(VOICE, "Well, i think the LATER train, is better for us.")
    assert not room_voices.quotes(VOICE, "lol no way, I think the early bus is better")


def test_a_former_member_who_knows_the_rooms_id_changes_nothing_but_the_key():
    book, renewed = AddressBook().with_room(ROOM), ROOM.renewed(DAY)
    [room] = book.joining(replace(renewed, days=1, voice=(), model="ffffffff")).rooms
    assert (room.days, room.voice, room.model) == (ROOM.days, ROOM.voice, ROOM.model)
    backdated = replace(renewed, chains=(Chain.generate(DAY - 9),))
    for invited in (replace(renewed, renewals=0xFFFF), backdated):
        with pytest.raises(errors.InvalidInvitation, match="doesn't follow"):
            book.joining(invited)


def test_two_renewals_at_once_are_noticed_and_a_third_settles_them():
    ann, bob = (AddressBook().with_room(ROOM.renewed(DAY)) for _ in range(2))
    with pytest.raises(errors.InvalidInvitation, match="at once"):
        ann.joining(bob.rooms[0])
    third = bob.rooms[0].renewed(DAY)
    assert ann.joining(third).rooms[0].writing_chain(DAY) == third.writing_chain(DAY)


def test_a_renewal_with_a_fast_clock_is_mended_by_another():
    assert ROOM.on(DAY + 5).renewed(DAY + 5).renewed(DAY).writing_chain(DAY).first == DAY

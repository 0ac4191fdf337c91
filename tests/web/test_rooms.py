"""Rooms in the page's core, against stega_core."""

import json
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from stega_core import Room, RoomRecipient, hide_for
from stega_core.keys.address_book import room_voices
from stega_core.model.loading import load_bundle
from tests.vectors import rooms
from tests.vectors.rooms import PythonCore, book_of, plain
from tests.web.browsers import core_with, tiny_bundle

FROZEN = json.loads(rooms.FILE.read_bytes())
BOOK = book_of(FROZEN["book"])
CLUB, CHAT = BOOK.rooms
DAY = CLUB.day


@pytest.fixture(scope="module")
def core(browser):
    with core_with(browser, tiny_bundle()) as started:
        yield started


def test_the_frozen_keys_and_invitations_pass(core):
    rooms.check_keys(core)
    rooms.check_invitations(core)
    assert core.accept(" " * 70_000, "Bob", DAY)["cause"] == "long"


@pytest.mark.thorough
def test_the_frozen_stories_pass(browser):
    with core_with(browser, load_bundle(FROZEN["model"])) as core:
        rooms.check_stories(core)


@pytest.mark.parametrize("room", BOOK.rooms, ids=["renewed", "with a voice"])
def test_a_story_crosses_in_both_directions_and_is_then_seen(core, tiny, room):
    """The writer's day is a week on, which moves the reader's window."""
    writer, python = replace(room, me="Аня"), PythonCore(tiny)
    written = core.hideInRoom(plain(writer), DAY + 7, "fe01")
    given = hide_for(tiny, RoomRecipient(writer, DAY + 7), b"\xfe\x01", rng=Random(0))
    for [text] in (written, given):
        story, after = python.openInRooms(plain(BOOK), DAY + 6, text)
        assert (story["secret"], story["sender"], story["seen"]) == ("fe01", "Аня", False)
        assert core.openInRooms(plain(BOOK), DAY + 6, text) == [story, after]
        assert core.openInRooms(after, DAY + 6, text) == [story | {"seen": True}, after]


def test_joins_renewals_restores_and_clocks_change_a_book_alike(core):
    rng, python, refusals = Random(0), PythonCore(), Counter()

    def both(name, *given):
        found = getattr(core, name)(*given)
        assert found == getattr(python, name)(*given), (name, given)
        if "error" in found and isinstance(found, dict):
            refusals[found["cause"]] += 1
            return None
        return found

    empty = plain(replace(BOOK, rooms=()))
    namesake = core.newRoom(" CLUB\u200b", "Eve", "0" * 64, DAY, {"days": 3}) | {"id": "ff" * 4}
    books, lines, day = [plain(BOOK), empty, empty | {"rooms": [namesake]}], [], DAY
    for _ in range(90):
        day += rng.random() < 0.2
        today, book = day + rng.choice([0, 0, 0, 0, 1, -1, -40, 3650]), rng.choice(books[-8:])
        room = rng.choice(book.get("rooms", [namesake]))
        both("readingKeys", book, today)
        if both("writingKey", room, today):
            lines.append(both("invite", room, today))
        match rng.choice(["on", "join", "join", "renew", "restore", "restore", "leave"]):
            case "on":
                book = both("bookOn", book, today)
            case "join" if lines:
                invited = both("accept", rng.choice(lines), "Cat", today)
                book = invited and both("joining", book, invited)
            case "renew" if "error" not in (new := core.renewed(room, today)):
                expected = plain(Room.from_fields(room).renewed(today))
                expected["chains"][-1][1] = new["chains"][-1][1]
                assert new == expected and new["chains"][-1][1] not in json.dumps(room)
                book = both("withRoomsOf", book, empty | {"rooms": [new]})
            case "restore":
                book = both("withRoomsOf", book, rng.choice(books))
            case "leave":
                both("leaving", book, rng.choice(["club", "none"]))
        if book:
            books.append(book)
    assert set(refusals) >= {"ahead", "behind", "future", "name", "unknown"}


def test_an_invitation_that_does_not_follow_from_the_key_is_refused(core):
    invited = plain(CLUB) | {"chains": [[DAY, "07" * 16, 0xFFFF]], "renewals": 2}
    assert core.joining(plain(BOOK), invited)["rooms"][0]["renewals"] == 2
    for change, cause in [
        ({"renewals": 0}, "old"),
        ({"chains": [[DAY, CLUB.chains[0].since(DAY).key.hex(), 0xFFFF]]}, "old"),
        ({"renewals": 1}, "rival"),
        ({"renewals": 102}, "stale"),
        ({"chains": [[DAY - 3, "07" * 16, 0xFFFF]]}, "stale"),
    ]:
        for each in (core, PythonCore()):
            assert each.joining(plain(BOOK), invited | change)["cause"] == cause


def test_a_book_with_a_room_that_cannot_be_kept_whole_is_refused(core):
    faults = [{"later": 1}, {"days": "7"}, {"voice": [5]}, {"chains": []}, {"id": "00"}, {"me": ""}]
    for fault in faults:
        book = plain(BOOK) | {"rooms": [plain(CLUB) | fault]}
        assert core.readsBook(book) is False
        assert PythonCore().bookOn(book, DAY)["error"] == "InvalidAddressBook"
    assert core.readsBook(plain(BOOK)) is True


def test_a_voice_is_taken_and_guarded_alike(core):
    pieces = [
        *("Ann", "李明", ": ", "：", "[29/12/26, 15:02:11] ", "3:02 pm", " - ", "<Bob> ", "۱۵:۰۲"),
        *("see you there", "Привет", " https://a.example/b", " @Аня", "\u200e", "\u200c", "\x1b"),
        *("[photo]", "> ", "e\u0301", "😅", " ", "\n", "\n", "\r\n", "\u2028", "\x1d", "x" * 90),
    ]
    rng = Random(0)
    copies = ["".join(rng.choices(pieces, k=rng.randrange(60))) for _ in range(300)]
    copies += [f"[15:02] Ann: {copy}\nBob: ok\nCat: fine" for copy in copies[:100]]
    found = [room_voices.messages_in(copy) for copy in copies]
    assert core.each("messagesIn", [[copy] for copy in copies]) == found
    messages = [message for some in found for message in some]
    for some in (messages[:40], [message for message in messages if len(message) > 90]):
        assert core.chosen(some) == list(room_voices.chosen(some))
    assert core.chosen(["ok", "no"])["cause"] == "short"
    pairs = [[rng.sample(messages, 3), rng.choice(copies).upper()] for _ in range(200)]
    quoted = [room_voices.quotes(*pair) for pair in pairs]
    assert core.each("quotes", pairs) == quoted and set(quoted) == {True, False}

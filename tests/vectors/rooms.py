"""The frozen rooms, and stega_core behind the functions that web/test/rooms.ts gives the page."""

import json
from functools import wraps

from stega_core import AddressBook, Room, RoomHolder, RoomRecipient, errors, reveal_with
from stega_core.keys.address_book import invitations
from stega_core.keys.room import note_opened
from tests import vectors

FILE = vectors.FOLDER / "rooms.json"


def book_of(fields):
    return AddressBook.from_json(json.dumps(fields))


def plain(value):
    """A book or a room as its JSON."""
    if isinstance(value, AddressBook):
        return json.loads(value.to_json())
    return json.loads(json.dumps(value.to_fields())) if isinstance(value, Room) else value


def _answering(function):
    """A refusal is its name and its cause."""

    @wraps(function)
    def answer(*given):
        try:
            return plain(function(*given))
        except errors.StegaError as error:
            return {"error": type(error).__name__, "cause": error.parameters.get("cause", "")}

    return answer


class PythonCore:
    def __init__(self, model=None):
        self._model = model

    @_answering
    def invite(self, room, today):
        return invitations.line(invitations.packed(Room.from_fields(room), today))

    @_answering
    def accept(self, text, me, today):
        return invitations.accept(text, me, today)

    @_answering
    def acceptShort(self, form, me, today):
        return invitations.accept(bytes.fromhex(form), me, today)

    @_answering
    def joining(self, book, room):
        return book_of(book).joining(Room.from_fields(room))

    @_answering
    def leaving(self, book, name):
        return book_of(book).leaving(name)

    @_answering
    def withRoomsOf(self, book, other):
        return book_of(book).merged(book_of(other))

    @_answering
    def bookOn(self, book, today):
        return book_of(book).on(today)

    @_answering
    def writingKey(self, room, today):
        return RoomRecipient(Room.from_fields(room), today).story_key(b"").hex()

    def readingKeys(self, book, today):
        keys = RoomHolder(book_of(book).rooms, today).keys(3, b"", b"")
        return [[label.room.hex(), label.day, key.hex()] for label, key in keys.items()]

    def openInRooms(self, fields, today, text):
        book = book_of(fields)
        try:
            [found] = reveal_with([self._model], [RoomHolder(book.rooms, today)], text)
        except errors.NotInRoom:
            return ["NotInRoom", fields]
        after, story = note_opened(book, found.key, found.story_id, found.sender)
        known = {"date": str(story.date), "secret": found.secret.hex(), "id": found.story_id.hex()}
        return [story._asdict() | known, plain(after)]


def check_keys(core):
    frozen = json.loads(FILE.read_bytes())
    schedule, book = frozen["key schedule"], frozen["book"]
    room = schedule["room"]
    for vector in schedule["days"]:
        assert core.writingKey(room, vector["day"]) == vector["story key"]
        later = core.bookOn(book | {"rooms": [room]}, vector["day"] + room["days"])
        assert later["rooms"][0]["chains"][0][:2] == [vector["day"], vector["key"]]
    for name, vector in frozen["the book on later days"].items():
        assert core.bookOn(book, vector["day"])["rooms"] == vector["rooms"], name
        keys = core.readingKeys(book | {"rooms": vector["rooms"]}, vector["day"])
        assert [[room, day] for room, day, _ in keys] == vector["opens"], name


def check_invitations(core):
    frozen = json.loads(FILE.read_bytes())
    made = frozen["invitation"]
    assert core.invite(made["room"], made["day"]) == made["line"]
    assert core.acceptShort(made["short form"], "Bob", made["day"]) == made["expected"]
    for name, vector in frozen["pasted invitations"].items():
        found = core.accept(vector["text"], "Bob", made["day"])
        refusal = {"error": "InvalidInvitation", "cause": vector.get("cause")}
        assert found == (refusal if "cause" in vector else made["expected"]), name


def check_stories(core):
    frozen = json.loads(FILE.read_bytes())
    for name, vector in frozen["stories"].items():
        book = core.bookOn(frozen["book"], vector["erased on"])
        found, _ = core.openInRooms(book, vector["read on"], vector["text"])
        assert found == vector["expected"], name

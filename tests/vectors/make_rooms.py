"""Writes the rooms' vectors, from fixed keys. It replaces no file."""

import json
import textwrap
from dataclasses import replace
from random import Random

from stega_core import SMALL_MODEL, AddressBook, Identity, Room, RoomRecipient, hide_for, load_model
from stega_core.keys.address_book import invitations
from stega_core.keys.address_book.chain import Chain, date_of
from stega_core.model.pins import PINS
from tests.vectors.rooms import FILE, PythonCore, plain

DAY = 20_800
MODEL = PINS[SMALL_MODEL].fingerprint[:8]
VOICE = (
    "anyone up for lunch at the café?",
    "lol no way",
    "I think the later train is better",
    "did you see the match last night 😅",
    "can't today, maybe on friday",
)


def a_room(name, number, **settings):
    chains = (Chain(DAY, bytes(range(16 * number, 16 * number + 16))),)
    return Room(name, "Ann", bytes([number, 0xAB, 0xCD, 0xEF]), MODEL, chains, DAY, 7, **settings)


CLUB, CHAT, OTHER = a_room("Club", 0), a_room("Café 俱乐部", 1, voice=VOICE), a_room("Other", 2)
RENEWED = replace(CLUB, chains=(Chain(DAY + 3, bytes([9]) * 16),), renewals=1).merged(CLUB)
"""On its fourth day."""
BOOK = AddressBook(
    Identity(bytes([2]) * 32),
    {"Ann": Identity(bytes([1]) * 32).card(MODEL)},
    (replace(RENEWED, me="Bob", seen={bytes(range(8)): DAY + 1}), replace(CHAT, me="Bob")),
).on(DAY + 3)


def schedule():
    def on(day):
        story_key = RoomRecipient(CLUB, day).story_key(b"")
        return {
            "day": day,
            "key": CLUB.chains[0].since(day).key.hex(),
            "story key": story_key.hex(),
        }

    return {"room": plain(CLUB), "days": [on(DAY + later) for later in (0, 1, 2, 3, 30, 180)]}


def later(day):
    book = plain(BOOK.on(day))
    opens = [[room, day] for room, day, _ in PythonCore().readingKeys(book, day)]
    return {"day": day, "rooms": book["rooms"], "opens": opens}


def pasted(data):
    line = invitations.line(data)

    def forged(words, days=7):
        head = (35 + len(words)).to_bytes(2) + data[2:26] + bytes([days]) + data[27:31]
        return invitations.line(invitations._checked(head + words))

    refused = {
        "none": ("hello", ""),
        "only its prefix": (invitations.PREFIX, "cut"),
        "cut short": (line[:-9], "cut"),
        "a changed letter": (line[:40] + ("b" if line[40] == "a" else "a") + line[41:], "damaged"),
        "two": (line + invitations.line(invitations.packed(CLUB, DAY)), "several"),
        "UTF-16": ("\0".join(line[:20]), "encoding"),
        "from next week": (invitations.line(invitations.packed(CLUB, DAY + 9)), "future"),
        "a window of no days": (forged(b"en\nClub", 0), "unfit"),
        "a window of 91 days": (forged(b"en\nClub", 91), "unfit"),
        "no name": (forged(b"en"), "unfit"),
        "a name that steers a terminal": (forged(b"en\n\x1b[2JClub"), "unfit"),
        "a long name": (forged(b"en\n" + b"x" * 33), "unfit"),
        "an invisible name": (forged("en\n\u200b".encode()), "unfit"),
        "not UTF-8": (forged(b"en\n\xff"), "unfit"),
        "a byte order mark": (forged("\ufeffen\nClub".encode()), "unfit"),
        "an unknown language": (forged(b"constructor\nClub"), "unfit"),
        "a voice of 17 lines": (forged(b"en\nClub" + b"\nhi" * 17), "unfit"),
        "a voice that turns text": (forged("en\nClub\n\u202eevil".encode()), "unfit"),
    }
    return {
        "exact": {"text": line},
        "in capitals, twice": {"text": f"{line.upper()}\n\n{line}"},
        "among words": {"text": f"Ann, [29.12.2026 15:02]\njoin us: {line} see you there"},
        "quoted": {"text": "\ufeff```\r\n> " + "\r\n> ".join(textwrap.wrap(line, 40)) + "\r\n```"},
    } | {name: {"text": text, "cause": cause} for name, (text, cause) in refused.items()}


def stories():
    """Each is read by the book, once that has erased its old keys on the given day."""
    model = load_model(SMALL_MODEL, threads=1)

    def story(room, day, secret, opens=True):
        [text] = hide_for(model, RoomRecipient(room, day), secret, rng=Random(day))
        vector = {"text": text, "erased on": DAY + 6, "read on": DAY + 6, "expected": "NotInRoom"}
        if not opens:
            return vector
        found, _ = PythonCore(model).openInRooms(plain(BOOK), DAY + 6, text)
        known = {"room": room.name, "sender": "Ann", "date": str(date_of(day)), "seen": False}
        known["retired"] = room is CLUB
        return vector | {"expected": known | {"secret": secret.hex(), "id": found["id"]}}

    early = story(CLUB, DAY + 1, b"ok")
    return {
        "before the renewal": early,
        "with the renewed key": story(RENEWED, DAY + 5, b"yes"),
        "in the room's own voice": story(CHAT, DAY + 2, b"no"),
        "an erased day, with the clock put back": early
        | {"erased on": DAY + 9, "expected": "NotInRoom"},
        "with the old key, after the renewal": story(CLUB, DAY + 5, b"ok", opens=False),
        "another room": story(OTHER, DAY + 4, b"ok", opens=False),
    }


def made():
    data = invitations.packed(CHAT, DAY + 2)
    joined = replace(CHAT, me="Bob", day=DAY + 2, chains=(CHAT.chains[0].since(DAY + 2),))
    return {
        "model": SMALL_MODEL,
        "key schedule": schedule(),
        "invitation": {
            "room": plain(CHAT),
            "day": DAY + 2,
            "short form": data.hex(),
            "line": invitations.line(data),
            "expected": plain(joined),
        },
        "pasted invitations": pasted(data),
        "book": plain(BOOK),
        "the book on later days": {
            "the first days are erased": later(DAY + 9),
            "the old key is erased": later(DAY + 12),
            "a clock ten years ahead erases nothing": later(DAY + 3650),
        },
        "stories": stories(),
    }


if __name__ == "__main__":
    text = json.dumps(made(), indent=1)
    with FILE.open("x") as file:
        print(text, file=file)

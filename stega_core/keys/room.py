"""A room: a group shares a key that moves forward each day. The key that opens gives the date.

There are no counters and no roster, so a second device and a missed story need no care. The price
is that any member can sign with any name: a signature would cost over 100 words.
"""

import datetime
from collections.abc import Hashable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from stega_core import errors
from stega_core.keys import KeyHolder, Recipient, StoryStart
from stega_core.keys.address_book import AddressBook
from stega_core.keys.address_book.chain import date_of, derive
from stega_core.keys.address_book.names import clean_name
from stega_core.keys.address_book.room import MAX_NAME_CHARS, Room
from stega_core.keys.address_book.room_voices import quotes
from stega_core.story.options import Options
from stega_core.story.voices import voice_from

_voice = cache(voice_from)
"""The model keeps its work on a voice for as long as that is the same object."""


class RoomDay(NamedTuple):
    """The label of a room's key."""

    room: bytes
    day: int
    retired: bool
    """Whether it is from before the last renewal, so that someone who was removed has it."""
    number: int
    """Around a renewal, one day has several keys."""


def _story_key(room: Room, day: int, key: bytes) -> bytes:
    return derive(key, f"story {room.id.hex()} {day}", 64)


class RoomRecipient(Recipient):
    def __init__(self, room: Room, today: int) -> None:
        self._room, self._chain, self.sender = room, room.writing_chain(today), room.me
        self.voice = _voice(room.voice, room.language) if room.voice else None

    def check(self, options: Options) -> None:
        super().check(options)
        if self.voice and (options.style or "message") != "message":
            raise errors.UnknownStyle("This room has its own voice, so it takes no other style.")

    def story_key(self, salt: bytes) -> bytes:
        return _story_key(self._room, self._chain.first, self._chain.key)

    def accepts(self, start: StoryStart, line: str) -> bool:
        return not quotes(self._room.voice, line[len(start.opening) :])


class RoomHolder(KeyHolder):
    def __init__(self, rooms: Sequence[Room], today: int) -> None:
        self._rooms, self._today = rooms, today
        self.voices = [_voice(room.voice, room.language) for room in rooms if room.voice]

    @cached_property
    def _keys(self) -> dict[Hashable, bytes]:
        return {
            RoomDay(room.id, day, retired, number): _story_key(room, day, key)
            for room in self._rooms
            for number, (day, key, retired) in enumerate(
                dict.fromkeys(room.reading_keys(self._today))
            )
        }

    def keys(self, version: int, salt: bytes, opening: bytes) -> Mapping[Hashable, bytes]:
        return self._keys

    def refusal(self, cause: str) -> errors.RevealError:
        return errors.NotInRoom(cause=cause)


class RoomStory(NamedTuple):
    """What is known of a story that a room's key opened."""

    room: str
    sender: str
    date: datetime.date
    seen: bool
    """Whether this device had opened it before."""
    retired: bool


def note_opened(
    book: AddressBook, key: RoomDay, story_id: bytes, sender: str | None
) -> tuple[AddressBook, RoomStory]:
    """Takes those fields of a `Revealed`. Store the book that it gives."""
    if (room := next((room for room in book.rooms if room.id == key.room), None)) is None:
        raise errors.InvalidRoom(cause="unknown")
    try:
        sender = clean_name(sender or "", MAX_NAME_CHARS)
    except errors.InvalidName:  # Any member can put anything there.
        sender = "?"
    story = RoomStory(room.name, sender, date_of(key.day), story_id in room.seen, key.retired)
    return book.with_room(room.having_opened(story_id, key.day, sender)), story

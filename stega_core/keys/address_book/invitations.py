"""An invitation: today's key and the room's settings, as one line or as a story's secret.

It opens every later day too, so it is as secret as the room.
"""

import base64
import re
import struct

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from stega_core import errors
from stega_core.keys.address_book.cards import NOISE
from stega_core.keys.address_book.chain import KEY_BYTES, Chain, date_of
from stega_core.keys.address_book.names import clean_name
from stega_core.keys.address_book.room import ID_BYTES, MAX_NAME_CHARS, Room

MAX_INVITATION_CHARS = 65536
"""Of a text that holds one."""
PREFIX = "stegaroom1"

_HEAD = struct.Struct(f">H{ID_BYTES}sHH{KEY_BYTES}sB4s")
"""The whole size, the id, the renewals, the day, its key, the window and the model."""
_CHECK_BYTES = 4
_LINE = re.compile(f"{PREFIX}((?:(?!{PREFIX})[a-z2-7])*)")


def _checked(body: bytes) -> bytes:
    return body + Hash.hash(SHA256(), b"stega-bot 3 invitation" + body)[:_CHECK_BYTES]


def packed(room: Room, today: int) -> bytes:
    """The short form, for a story to a contact."""
    chain, words = room.writing_chain(today), "\n".join([room.language, room.name, *room.voice])
    size, model = _HEAD.size + len(words.encode()) + _CHECK_BYTES, bytes.fromhex(room.model)
    head = _HEAD.pack(size, room.id, room.renewals, chain.first, chain.key, room.days, model)
    return _checked(head + words.encode())


def line(data: bytes) -> str:
    return PREFIX + base64.b32encode(data).decode().lower().rstrip("=")


def is_whole(data: bytes) -> bool:
    sized = len(data) > _HEAD.size and int.from_bytes(data[:2]) == len(data)
    return sized and data == _checked(data[:-_CHECK_BYTES])


def _decoded(run: str) -> bytes:
    """Words after the line may pass for Base32, so its own size says where it ends."""
    data = base64.b32decode(run.upper() + "A" * (-len(run) % 8))[: 5 * len(run) // 8]
    if len(data) < max(size := int.from_bytes(data[:2]), 2):
        raise errors.InvalidInvitation(cause="cut")
    return data[:size]


def find(given: str | bytes) -> bytes | None:
    """The short form, from itself or from any text that has the line. None if there is no line."""
    if len(given) > MAX_INVITATION_CHARS:
        raise errors.InvalidInvitation(cause="long")
    if isinstance(given, bytes) and is_whole(given):
        return given
    text = (given if isinstance(given, str) else given.decode(errors="replace")).translate(NOISE)
    if not (runs := _LINE.findall(text.lower())):
        if PREFIX in text.lower().replace("\0", ""):  # UTF-16 has a zero beside each letter.
            raise errors.InvalidInvitation(cause="encoding")
        return None
    found = set(map(_decoded, runs))
    if not all(map(is_whole, found)):
        raise errors.InvalidInvitation(cause="damaged")
    if len(found) > 1:
        raise errors.InvalidInvitation(cause="several")
    return found.pop()


def accept(given: str | bytes, me: str, today: int) -> Room:
    """The room that an invitation leads into, for someone who will sign as `me`."""
    me = clean_name(me, MAX_NAME_CHARS)
    if (data := find(given)) is None:
        raise errors.InvalidInvitation
    _, id_, renewals, day, key, days, model = _HEAD.unpack_from(data)
    try:
        language, name, *voice = data[_HEAD.size : -_CHECK_BYTES].decode().split("\n")
        chains = (Chain(day, key),)
        room = Room(name, me, id_, model.hex(), chains, day, days, renewals, language, tuple(voice))
    except (ValueError, errors.InvalidInput) as error:
        reason = str(error) if isinstance(error, errors.InvalidInput) else "Its text is not UTF-8."
        raise errors.InvalidInvitation(cause="unfit", reason=reason) from None
    if today < day and not room.believes(today):
        raise errors.InvalidInvitation(cause="future", day=str(date_of(day)))
    return room

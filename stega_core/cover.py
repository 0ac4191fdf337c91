"""Stories that carry nothing, and carriers that are just like them.

A decoy is a real hide, to a key that is then forgotten.
"""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from random import SystemRandom
from typing import Any

from stega_core.errors import InvalidInput
from stega_core.hiding import Instalment, Story, hide_for
from stega_core.keys import Recipient
from stega_core.keys.address_book.cards import Identity
from stega_core.keys.address_book.chain import Chain
from stega_core.keys.address_book.room import Room
from stega_core.keys.contact import ContactRecipient
from stega_core.keys.master import MasterKey, RowRecipient
from stega_core.keys.passphrase import Passphrase
from stega_core.keys.room import RoomRecipient
from stega_core.model import Model
from stega_core.story.options import Options
from stega_core.story.progress import Progress
from stega_core.story.row import Row

_LOG_SIZE, _SPREAD = 2.25, 0.3
"""Everyday secrets' packed sizes are about log-normal, around 9 or 10 bytes."""
_SMALLEST, _LARGEST = 3, 48
PART_BYTES = 24
"""Every carrier and every decoy holds just this much, so that length says nothing of a secret."""


def decoy_for(
    model: Model, recipient: Recipient, *, progress: Progress | None = None, **options: Any
) -> str:
    """Hides random bytes of an everyday size. Give a recipient whose key nobody keeps."""
    size = min(max(round(SystemRandom().lognormvariate(_LOG_SIZE, _SPREAD)), _SMALLEST), _LARGEST)
    noise = b"\xff" + secrets.token_bytes(size - 3)  # No text has this byte, so packing adds two.
    return hide_for(model, recipient, noise, Options(**options), progress=progress)[0]


def cover_story(model: Model, *, route: str = "database", **options: Any) -> str:
    """A text that carries nothing, like those of the database, passphrase or contact route."""
    recipient: Recipient
    if route == "database":
        recipient = RowRecipient(MasterKey.generate())
    elif route == "passphrase":
        recipient = Passphrase(secrets.token_hex(16))
    elif route == "contact":
        recipient = ContactRecipient(
            Identity.generate(), Identity.generate().card(model.fingerprint)
        )
    else:
        raise InvalidInput("There is no such route. Use database, passphrase or contact.")
    return decoy_for(model, recipient, **options)


def room_decoy(model: Model, room: Room, **options: Any) -> str:
    """A text that carries nothing, in a room's voice and as long as its member's are."""
    stand_in = replace(room, chains=(Chain.generate(room.day),))
    return decoy_for(model, RoomRecipient(stand_in, room.day), **options)


def carriers_for(rows: Sequence[Row]) -> int:
    """How many carriers it takes for the secret that `hide` gave these rows."""
    size = sum(row.bit_length // 8 for row in rows)
    return -(-size // PART_BYTES)


def carrier(
    model: Model,
    key: MasterKey,
    secret: bytes,
    series: bytes,
    part: int,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Story:
    """One part of a secret, counted from 1, in a story that is sized and styled as a `decoy` is.

    Give each part the same 16 random bytes as `series`. Its row says how many there are.
    """
    recipient, only = RowRecipient(key), Instalment(series, part, PART_BYTES)
    [text] = hide_for(model, recipient, secret, Options(**options), progress=progress, only=only)
    return Story(text, recipient.rows[part])


def decoy(model: Model, **options: Any) -> str:
    """The text of a `carrier` whose key is forgotten."""
    return carrier(model, MasterKey.generate(), b"\xff", secrets.token_bytes(16), 1, **options).text

"""An identity with its contacts and rooms, and the JSON that holds them."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stega_core import errors
from stega_core.keys.address_book import exports
from stega_core.keys.address_book.cards import Card, Identity
from stega_core.keys.address_book.names import clean_name, skeletons
from stega_core.keys.address_book.room import Room

MAX_CONTACTS = 1000
"""A reader tries each, so this bounds the chance of a false opening."""
MAX_ROOMS = 20
MAX_NAME_CHARS = 64

_TAG_BYTES = 4


@dataclass(frozen=True, repr=False)
class AddressBook:
    """Each change gives a new book. Names that look alike are one name.

    A stored book may hold two such names. Each is then shown and found by its label.
    """

    identity: Identity = field(default_factory=Identity.generate)
    contacts: Mapping[str, Card] = field(default_factory=dict)
    rooms: tuple[Room, ...] = ()

    def name_of(self, name: str) -> str:
        """A contact's name as it was added, from that name, one like it, or its label."""
        if (known := self._only(name)) is None:
            raise errors.UnknownContact
        return known

    def card_of(self, name: str) -> Card:
        return self.contacts[self.name_of(name)]

    def label_of(self, name: str) -> str:
        """How to show a key of `contacts`: with its key's first digits, if it is ambiguous."""
        return name if self._alike(name) == {name} else self._tagged(name)

    def adding(self, name: str, card: Card, *, replace: bool = False) -> "AddressBook":
        """A known name takes another key only with `replace`. Its model may always change."""
        name = _clean_name(name)
        if not skeletons(name):
            raise errors.InvalidName(limit=MAX_NAME_CHARS)
        same = (known for known in self._alike(name) if self.contacts[known].key == card.key)
        name = next(same, None) or self._only(name) or name
        others = {other: held for other, held in self.contacts.items() if other != name}
        if len(name) > MAX_NAME_CHARS:
            raise errors.InvalidName(limit=MAX_NAME_CHARS)
        if card.key == self.identity.key:
            raise errors.InvalidCard(cause="own")
        if any(held.key == card.key for held in others.values()):
            raise errors.ContactConflict(cause="key")
        if self.contacts.get(name, card).key != card.key and not replace:
            raise errors.ContactConflict
        if len(others) >= MAX_CONTACTS:
            raise errors.ContactConflict(cause="full", limit=MAX_CONTACTS)
        return dataclasses.replace(self, contacts=others | {name: card})

    def without(self, name: str) -> "AddressBook":
        gone = self.name_of(name)
        return dataclasses.replace(
            self, contacts={n: c for n, c in self.contacts.items() if n != gone}
        )

    def merged(self, other: "AddressBook") -> "AddressBook":
        """With the contacts and rooms that only `other` has. A look-alike pair stays a pair."""
        ours, theirs = ({card.key for card in book.contacts.values()} for book in (self, other))
        new = {name: card for name, card in other.contacts.items() if card.key not in ours}
        for name in new:
            rivals = {self.contacts[known].key for known in self._alike(name)}
            if name in self.contacts or rivals - theirs:
                raise errors.ContactConflict
        if len(self.contacts) + len(new) > MAX_CONTACTS:
            raise errors.ContactConflict(cause="full", limit=MAX_CONTACTS)
        book = dataclasses.replace(self, contacts={**self.contacts, **new})
        for room in other.rooms:
            known = book._copy_of(room)
            book = book.with_room(known.merged(room) if known else room)
        return book

    def room_named(self, name: str) -> Room:
        if found := next((r for r in self.rooms if skeletons(r.name) & skeletons(name)), None):
            return found
        raise errors.InvalidRoom(cause="unknown")

    def with_room(self, room: Room) -> "AddressBook":
        """Adds it, or puts it in the place of its earlier state."""
        others = [other for other in self.rooms if other.id != room.id]
        if any(skeletons(other.name) & skeletons(room.name) for other in others):
            raise errors.InvalidRoom(cause="name")
        if len(others) >= MAX_ROOMS:
            raise errors.InvalidRoom(cause="full", limit=MAX_ROOMS)
        rooms = sorted([*others, room], key=lambda one: one.id)
        return dataclasses.replace(self, rooms=tuple(rooms))

    def joining(self, invited: Room) -> "AddressBook":
        """If the room is here already, its earlier stories still open."""
        known = self._copy_of(invited)
        return self.with_room(
            dataclasses.replace(known.rejoined(invited), me=invited.me) if known else invited
        )

    def leaving(self, name: str) -> "AddressBook":
        gone = self.room_named(name)
        return dataclasses.replace(self, rooms=tuple(r for r in self.rooms if r is not gone))

    def on(self, today: int) -> "AddressBook":
        """Without the keys that are older than their rooms' windows."""
        return dataclasses.replace(self, rooms=tuple(room.on(today) for room in self.rooms))

    def _copy_of(self, room: Room) -> Room | None:
        return next((known for known in self.rooms if known.id == room.id), None)

    def _tagged(self, name: str) -> str:
        return f"{name} #{self.contacts[name].key[:_TAG_BYTES].hex()}"

    @cached_property
    def _by_skeleton(self) -> dict[str, set[str]]:
        index: dict[str, set[str]] = {}
        for name in self.contacts:
            for skeleton in skeletons(name) | skeletons(self._tagged(name)):
                index.setdefault(skeleton, set()).add(name)
        return index

    def _alike(self, name: str) -> set[str]:
        return {known for key in skeletons(name) for known in self._by_skeleton.get(key, ())}

    def _only(self, name: str) -> str | None:
        found = self._alike(_clean_name(name))
        if len(found) > 1:
            raise errors.ContactConflict(cause="ambiguous")
        return next(iter(found), None)

    def to_json(self) -> str:
        """It has the private key in the clear."""
        contacts = [{"name": name, "card": str(card)} for name, card in self.contacts.items()]
        fields = {"identity": self.identity.material.hex(), "contacts": contacts}
        rooms = [room.to_fields() for room in self.rooms]
        return json.dumps(fields | {"rooms": rooms} if rooms else fields)

    @classmethod
    def from_json(cls, text: str | bytes) -> "AddressBook":
        try:
            fields = json.loads(text)
            identity, listed = Identity(bytes.fromhex(fields["identity"])), fields["contacts"]
            if len(listed) > MAX_CONTACTS:
                raise errors.InvalidAddressBook
            contacts = {_clean_name(c["name"]): Card.parse(c["card"]) for c in listed}
            book = cls(identity, contacts)
            for room in fields.get("rooms", ()):
                book = book.with_room(Room.from_fields(room))
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise errors.InvalidAddressBook from None
        except errors.InvalidInput:
            raise errors.InvalidAddressBook from None
        keys = {card.key for card in contacts.values()} - {identity.key}
        if len(listed) != len(keys) or any(len(name) > MAX_NAME_CHARS for name in contacts):
            raise errors.InvalidAddressBook
        return book

    def sealed(self, passphrase: str) -> str:
        """The text of an export file."""
        return exports.seal(self.to_json().encode(), passphrase)

    @classmethod
    def unsealed(cls, text: str | bytes, passphrase: str) -> "AddressBook":
        """From any text that has the export in it."""
        return cls.from_json(exports.unseal(text, passphrase))


def _clean_name(name: str) -> str:
    """A label is longer than its name, so this leaves room for one."""
    return clean_name(name, MAX_NAME_CHARS, len(" #") + 2 * _TAG_BYTES)

"""An identity with its contacts, and the JSON that holds them."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stega_core import errors
from stega_core.keys.address_book import exports
from stega_core.keys.address_book.cards import Card, Identity
from stega_core.keys.address_book.names import skeletons

MAX_CONTACTS = 1000
"""A reader tries each, so this bounds the chance of a false opening."""
MAX_NAME_CHARS = 64

_TAG_BYTES = 4
_UNSHOWABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, repr=False)
class AddressBook:
    """Each change gives a new book. Names that look alike are one name.

    A stored book may hold two such names. Each is then shown and found by its label.
    """

    identity: Identity = field(default_factory=Identity.generate)
    contacts: Mapping[str, Card] = field(default_factory=dict)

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
        return AddressBook(self.identity, others | {name: card})

    def without(self, name: str) -> "AddressBook":
        gone = self.name_of(name)
        return AddressBook(self.identity, {n: c for n, c in self.contacts.items() if n != gone})

    def merged(self, other: "AddressBook") -> "AddressBook":
        """With the contacts that only `other` has. A look-alike pair that it holds stays a pair."""
        ours, theirs = ({card.key for card in book.contacts.values()} for book in (self, other))
        new = {name: card for name, card in other.contacts.items() if card.key not in ours}
        for name in new:
            rivals = {self.contacts[known].key for known in self._alike(name)}
            if name in self.contacts or rivals - theirs:
                raise errors.ContactConflict
        if len(self.contacts) + len(new) > MAX_CONTACTS:
            raise errors.ContactConflict(cause="full", limit=MAX_CONTACTS)
        return AddressBook(self.identity, {**self.contacts, **new})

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
        return json.dumps({"identity": self.identity.material.hex(), "contacts": contacts})

    @classmethod
    def from_json(cls, text: str | bytes) -> "AddressBook":
        try:
            fields = json.loads(text)
            identity, listed = Identity(bytes.fromhex(fields["identity"])), fields["contacts"]
            if len(listed) > MAX_CONTACTS:
                raise errors.InvalidAddressBook
            contacts = {_clean_name(c["name"]): Card.parse(c["card"]) for c in listed}
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise errors.InvalidAddressBook from None
        except errors.InvalidInput:
            raise errors.InvalidAddressBook from None
        keys = {card.key for card in contacts.values()} - {identity.key}
        if len(listed) != len(keys) or any(len(name) > MAX_NAME_CHARS for name in contacts):
            raise errors.InvalidAddressBook
        return cls(identity, contacts)

    def sealed(self, passphrase: str) -> str:
        """The text of an export file."""
        return exports.seal(self.to_json().encode(), passphrase)

    @classmethod
    def unsealed(cls, text: str | bytes, passphrase: str) -> "AddressBook":
        """From any text that has the export in it."""
        return cls.from_json(exports.unseal(text, passphrase))


def _clean_name(name: str) -> str:
    """A label is longer than its name, so this leaves room for one."""
    name = unicodedata.normalize("NFC", " ".join(name[: 16 * MAX_NAME_CHARS].split()))
    if not 0 < len(name) <= MAX_NAME_CHARS + len(" #") + 2 * _TAG_BYTES or _UNSHOWABLE.search(name):
        raise errors.InvalidName(limit=MAX_NAME_CHARS)
    return name

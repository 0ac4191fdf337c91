"""A contact: two people who have exchanged cards share a key for each direction.

No public key rides in a story, where it would cost 60 words and wouldn't look random. The price
is that there is no forward secrecy.
"""

from collections.abc import Hashable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from cryptography.hazmat.primitives.hashes import SHA256, SHA512
from cryptography.hazmat.primitives.hmac import HMAC
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from stega_core import errors
from stega_core.keys import KeyHolder, Recipient
from stega_core.keys.address_book import AddressBook
from stega_core.keys.address_book.cards import Card, Identity
from stega_core.model.pins import DEFAULT_MODEL, PINS


class Correspondent(NamedTuple):
    """The label of a contact's key."""

    contact: str
    own: bool
    """Whether the story is to them, and not from them."""


class ContactRecipient(Recipient):
    def __init__(self, identity: Identity, card: Card) -> None:
        self._key = _pair_keys(identity, card)[3][0]

    def story_key(self, salt: bytes) -> bytes:
        return self._key


class ContactHolder(KeyHolder):
    salt_sizes = MappingProxyType({3: 0, 2: 8})

    def __init__(self, book: AddressBook) -> None:
        if not book.contacts:
            raise errors.NotFromContact(cause="none")
        self._book = book
        newest = PINS[DEFAULT_MODEL].fingerprint
        self.may_need_older_model = any(
            not newest.startswith(card.model) for card in book.contacts.values()
        )

    @cached_property
    def _pairs(self) -> dict[int, dict[Hashable, bytes]]:
        pairs: dict[int, dict[Hashable, bytes]] = {version: {} for version in self.salt_sizes}
        for name, card in self._book.contacts.items():
            for version, (to_them, from_them) in _pair_keys(self._book.identity, card).items():
                pairs[version][Correspondent(name, own=True)] = to_them
                pairs[version][Correspondent(name, own=False)] = from_them
        return pairs

    def keys(self, version: int, salt: bytes, opening: bytes) -> Mapping[Hashable, bytes]:
        if version == 3:
            return self._pairs[3]
        # In format 2 each story has a key of its own, whose last byte ends the salt.
        keys = {who: _story_key(pair, salt[:-1], opening) for who, pair in self._pairs[2].items()}
        return {who: key for who, key in keys.items() if key[-1] == salt[-1]}

    def refusal(self, cause: str) -> errors.RevealError:
        return errors.NotFromContact(cause=cause)


def _pair_keys(identity: Identity, card: Card) -> dict[int, list[bytes]]:
    """In each format: for stories to the card's owner, and for stories from them."""
    if card.key == identity.key:
        raise errors.InvalidCard(cause="own")
    shared = identity.shared_with(card)
    directions = identity.key + card.key, card.key + identity.key
    return {
        version: [
            HKDF(SHA256(), size, None, b"stega-bot %d contact" % version + keys).derive(shared)
            for keys in directions
        ]
        for version, size in ((3, 64), (2, 32))
    }


def _story_key(pair: bytes, noise: bytes, opening: bytes) -> bytes:
    mac = HMAC(pair, SHA512())
    mac.update(noise + opening)
    return mac.finalize()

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


class Correspondent(NamedTuple):
    """The label of a contact's key."""

    contact: str
    own: bool
    """Whether the story is to them, and not from them."""


class ContactRecipient(Recipient):
    def __init__(self, identity: Identity, card: Card) -> None:
        self._pair, _ = _pair_keys(identity, card)

    def story_key(self, noise: bytes, opening: bytes) -> tuple[bytes, bytes]:
        key = _story_key(self._pair, noise[:-1], opening)
        return noise[:-1] + key[-1:], key


class ContactHolder(KeyHolder):
    """A salt's last byte is its key's, so one HMAC rules out nearly every wrong key."""

    salt_sizes = MappingProxyType({2: 8})

    def __init__(self, book: AddressBook) -> None:
        if not book.contacts:
            raise errors.NotFromContact(cause="none")
        self._book = book

    @cached_property
    def _pairs(self) -> dict[Hashable, bytes]:
        pairs: dict[Hashable, bytes] = {}
        for name, card in self._book.contacts.items():
            to_them, from_them = _pair_keys(self._book.identity, card)
            pairs |= {Correspondent(name, True): to_them, Correspondent(name, False): from_them}
        return pairs

    def keys(self, version: int, salt: bytes, opening: bytes) -> Mapping[Hashable, bytes]:
        keys = {who: _story_key(pair, salt[:-1], opening) for who, pair in self._pairs.items()}
        return {who: key for who, key in keys.items() if key[-1] == salt[-1]}

    def refusal(self, cause: str) -> errors.RevealError:
        return errors.NotFromContact(cause=cause)


def _pair_keys(identity: Identity, card: Card) -> list[bytes]:
    """For stories to the card's owner, and for stories from them."""
    if card.key == identity.key:
        raise errors.InvalidCard(cause="own")
    shared = identity.shared_with(card)
    return [
        HKDF(SHA256(), 32, None, b"stega-bot 2 contact" + writer_and_reader).derive(shared)
        for writer_and_reader in (identity.key + card.key, card.key + identity.key)
    ]


def _story_key(pair: bytes, noise: bytes, opening: bytes) -> bytes:
    mac = HMAC(pair, SHA512())
    mac.update(noise + opening)
    return mac.finalize()

"""An identity with its contacts, and the file that holds them."""

import base64
import json
import re
import secrets
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from stega_core import errors
from stega_core.contacts.cards import Card, Identity
from stega_core.keys import fold_passphrase, stretch

MAX_CONTACTS = 1000
"""A reader tries each, so this bounds the chance of a false opening."""
MAX_NAME_CHARS = 64
MAX_BOOK_BYTES = 2_000_000

_HEADER = "stega-bot contacts 1"
_SALT_BYTES = 16
_UNSHOWABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, repr=False)
class AddressBook:
    """Each change gives a new book. Names are found in any case."""

    identity: Identity = field(default_factory=Identity.generate)
    contacts: Mapping[str, Card] = field(default_factory=dict)

    def name_of(self, name: str) -> str:
        """A contact's name as it was added."""
        if (known := self._known(name)) is None:
            raise errors.UnknownContact
        return known

    def card_of(self, name: str) -> Card:
        return self.contacts[self.name_of(name)]

    def adding(self, name: str, card: Card, *, replace: bool = False) -> "AddressBook":
        """A known name takes another key only with `replace`. Its model may always change."""
        name = self._known(name) or _clean_name(name)
        others = {other: held for other, held in self.contacts.items() if other != name}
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

    def _known(self, name: str) -> str | None:
        wanted = _clean_name(name).casefold()
        return next((known for known in self.contacts if known.casefold() == wanted), None)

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
        if not len(listed) == len(keys) == len({name.casefold() for name in contacts}):
            raise errors.InvalidAddressBook
        return cls(identity, contacts)

    def sealed(self, passphrase: str) -> str:
        """The text of an export file."""
        salt = secrets.token_bytes(_SALT_BYTES)
        cipher, nonce = _cipher(passphrase, salt)
        body = salt + cipher.encrypt(nonce, self.to_json().encode(), _HEADER.encode())
        return f"{_HEADER}\n{base64.encodebytes(body).decode()}"

    @classmethod
    def unsealed(cls, text: str | bytes, passphrase: str) -> "AddressBook":
        body = sealed_body(text)
        cipher, nonce = _cipher(passphrase, body[:_SALT_BYTES])
        try:
            return cls.from_json(cipher.decrypt(nonce, body[_SALT_BYTES:], _HEADER.encode()))
        except InvalidTag:
            raise errors.InvalidAddressBook(cause="passphrase") from None


def sealed_body(text: str | bytes) -> bytes:
    """An export file's bytes. It refuses any other file, with no need for the passphrase."""
    if len(text) > MAX_BOOK_BYTES:
        raise errors.InvalidAddressBook
    try:
        text = text if isinstance(text, str) else text.decode()
        before, _, encoded = text.partition(_HEADER)
        body = base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        raise errors.InvalidAddressBook from None
    if before.lstrip("\ufeff").strip() or len(body) <= _SALT_BYTES:
        raise errors.InvalidAddressBook
    return body


def _cipher(passphrase: str, salt: bytes) -> tuple[AESGCM, bytes]:
    key = stretch(fold_passphrase(passphrase), salt)
    return AESGCM(key[:32]), key[32:44]


def _clean_name(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name[: 16 * MAX_NAME_CHARS].split()))
    if not 0 < len(name) <= MAX_NAME_CHARS or _UNSHOWABLE.search(name):
        raise errors.InvalidName(limit=MAX_NAME_CHARS)
    return name

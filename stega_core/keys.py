"""Master keys, and keys made from a passphrase."""

import base64
import re
import secrets
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from stega_core.errors import EmptyPassphrase, InvalidKey, InvalidPassphrase

KEY_BYTES = 32
SIV_KEY_BYTES = 64


@dataclass(frozen=True, repr=False)
class MasterKey:
    """The secret that the instances of one deployment share. It is only ever derived from."""

    material: bytes

    def __post_init__(self) -> None:
        if len(self.material) != KEY_BYTES:
            raise InvalidKey

    def __repr__(self) -> str:
        return f"MasterKey(id={self.id})"

    @classmethod
    def generate(cls) -> "MasterKey":
        return cls(secrets.token_bytes(KEY_BYTES))

    @classmethod
    def parse(cls, text: str) -> "MasterKey":
        """Reads what `encode` wrote: URL-safe Base64."""
        if not (match := re.fullmatch(r"([\w-]{43})=?", text.strip(), re.ASCII)):
            raise InvalidKey
        return cls(base64.urlsafe_b64decode(match[1] + "="))

    def encode(self) -> str:
        return base64.urlsafe_b64encode(self.material).decode()

    @cached_property
    def id(self) -> str:
        """A public name for the key."""
        return self.derive("key id", size=8).hex()

    def derive(self, purpose: str, *, salt: bytes | None = None, size: int = KEY_BYTES) -> bytes:
        """An independent key for each purpose and salt."""
        return HKDF(SHA256(), size, salt, f"stega-bot 1 {purpose}".encode()).derive(self.material)


def passphrase_bytes(passphrase: str) -> bytes:
    """Keyboards differ in how they compose accents, and add spaces around words."""
    if not (words := unicodedata.normalize("NFC", passphrase).strip()):
        raise EmptyPassphrase
    try:
        return words.encode()
    except UnicodeEncodeError:
        raise InvalidPassphrase from None


def stretch(passphrase: bytes, salt: bytes) -> bytes:
    """A story's key, with the settings that RFC 9106 recommends where memory is short."""
    argon2 = Argon2id(salt=salt, length=SIV_KEY_BYTES, iterations=3, lanes=4, memory_cost=1 << 16)
    return argon2.derive(passphrase)

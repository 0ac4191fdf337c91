"""Master keys, and keys made from a passphrase."""

import base64
import re
import secrets
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from stega_core.errors import EmptyPassphrase, InvalidKey, InvalidPassphrase
from stega_core.story import characters

KEY_BYTES = 32
SIV_KEY_BYTES = 64

_TYPED = str.maketrans(
    characters.TYPED
    | dict.fromkeys(characters.chars(characters.LINE_BREAKS), " ")
    | {char: chr(ord(char) - 0xFEE0) for char in characters.chars("FF01-FF5E")}
    | {char: str(ord(char) % 16) for char in characters.chars("0660-0669 06F0-06F9")}
    | {"\u2013": "-", "\u2014": "--", "\u06cc": "\u064a", "\u06a9": "\u0643"}
)
_ACCENTED = (
    "00C0-024F 0386 0388-038A 038C 038E-0390 03AA-03B0 03CA-03CE 0400-04FF 0622-0626 06C0-06D3 "
    "0929-095F 09CB-09CC 09DC-09DD 09DF 0B94 0BCA-0BCC 1E00-1EFF 304C-3094 30AC-30FA AC00-D7A3"
)
_COMPOSED = re.compile(f"[{characters.pattern(_ACCENTED)}]")
_MARKS = re.compile(f"[{characters.pattern('0300-036F 05B0-05C2 064B-0655 093C 094D')}]{{2,32}}")
_LOOK_ALIKES = re.compile(
    "[\u0649\u064a\u06cc\u0435\u0451\u0415\u0401\u200c\u060c\u061f\u3001\u3002]"
    "|[\u0620-\u06d3] [\u0620-\u06d3]"
)
"""The Arabic and Persian yeh, Russian ye and yo, a half-space, marks, and a space in Persian."""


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
    """Format 1's rule: NFC, and trimmed. Sorting the marks first keeps NFC from being quadratic."""
    parts = "".join(unicodedata.normalize("NFD", char) for char in passphrase)
    runs = groupby(parts, lambda char: unicodedata.combining(char) > 0)
    ordered = "".join(char for _, run in runs for char in sorted(run, key=unicodedata.combining))
    return _encoded(unicodedata.normalize("NFC", ordered).strip())


def fold_passphrase(passphrase: str) -> bytes:
    """Format 2's rule: the same bytes however a keyboard types the same words.

    Unicode never changes how an assigned character decomposes, and the ranges hold no others.
    """
    text = " ".join(filter(None, passphrase.translate(_TYPED).split(" ")))
    text = _COMPOSED.sub(lambda char: unicodedata.normalize("NFD", char[0]), text)
    text = _MARKS.sub(lambda run: unicodedata.normalize("NFD", run[0]), text)
    first = len(text) - len(text.lstrip("\"'([¿¡"))
    rest = re.sub("^(?:I\u0307|\u0131)", "i", text[first:])  # A Turkish keyboard's two i's.
    return _encoded(text[:first] + rest[:1].translate(characters.LOWER) + rest[1:])


def has_look_alikes(passphrase: str) -> bool:
    """Whether another keyboard may type it in a way that no folding undoes."""
    return bool(_LOOK_ALIKES.search(passphrase)) or (
        not passphrase.isascii() and any(mark in passphrase for mark in ",?.")
    )


def _encoded(words: str) -> bytes:
    if not words:
        raise EmptyPassphrase
    try:
        return words.encode()
    except UnicodeEncodeError:
        raise InvalidPassphrase from None


def stretch(passphrase: bytes, salt: bytes) -> bytes:
    """A story's key, with the settings that RFC 9106 recommends where memory is short."""
    argon2 = Argon2id(salt=salt, length=SIV_KEY_BYTES, iterations=3, lanes=4, memory_cost=1 << 16)
    return argon2.derive(passphrase)

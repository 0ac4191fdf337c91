"""Authenticated encryption under a key of 64 bytes. The output looks random from its first bit."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

KEY_BYTES = 64


class Envelope(NamedTuple):
    tag_bytes: int
    seal: Callable[[bytes, bytes, bytes], bytes]
    unseal: Callable[[bytes, Iterable[bytes], bytes], bytes | None]


def seal(key: bytes, plain: bytes, context: bytes) -> bytes:
    """AES-SIV, for format 1 and for what is stored beside a row."""
    return AESSIV(key).encrypt(plain, [context])


def unseal(key: bytes, candidates: Iterable[bytes], context: bytes) -> bytes | None:
    """The contents of whichever candidate was sealed with this key and context."""
    cipher = AESSIV(key)
    for candidate in candidates:
        try:
            return cipher.decrypt(candidate, [context])
        except InvalidTag:
            continue
    return None

"""Authenticated encryption with AES-SIV. The output looks random from its first bit."""

from collections.abc import Iterable

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

TAG_BYTES = 16


def seal(key: bytes, plain: bytes, context: bytes) -> bytes:
    """AES-SIV is deterministic, so each story has a key of its own."""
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

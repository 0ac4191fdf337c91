"""Authenticated encryption under a key of 64 bytes. The output looks random from its first bit."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.constant_time import bytes_eq
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC


class Envelope(NamedTuple):
    tag_bytes: int
    seal: Callable[[bytes, bytes, bytes], bytes]
    unseal: Callable[[bytes, Iterable[bytes], bytes], bytes | None]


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


SIV = Envelope(16, seal, unseal)

# AES_128_CTR_HMAC_SHA256_64 of RFC 9605, section 4.5.1. The tag is short, which is sound only
# because a key seals one message, and so a forgery can't be tested without a reader.
_SHORT_TAG = 8
_CIPHER_KEY, _MAC_KEY, _NONCE = slice(0, 16), slice(16, 48), slice(48, 60)


def _counted(key: bytes, data: bytes) -> bytes:
    cipher = Cipher(algorithms.AES(key[_CIPHER_KEY]), modes.CTR(key[_NONCE] + bytes(4)))
    return cipher.encryptor().update(data)


def _short_tag(key: bytes, encrypted: bytes, context: bytes) -> bytes:
    lengths = b"".join(size.to_bytes(8) for size in (len(context), len(encrypted), _SHORT_TAG))
    mac = HMAC(key[_MAC_KEY], SHA256())
    mac.update(lengths + key[_NONCE] + context + encrypted)
    return mac.finalize()[:_SHORT_TAG]


def _seal_short(key: bytes, plain: bytes, context: bytes) -> bytes:
    encrypted = _counted(key, plain)
    return encrypted + _short_tag(key, encrypted, context)


def _unseal_short(key: bytes, candidates: Iterable[bytes], context: bytes) -> bytes | None:
    # A story's candidates differ in their last bits, so nearly always only in their tags.
    for encrypted, alike in groupby(candidates, lambda message: message[:-_SHORT_TAG]):
        tag = _short_tag(key, encrypted, context)
        if any(bytes_eq(tag, message[-_SHORT_TAG:]) for message in alike):
            return _counted(key, encrypted)
    return None


CTR_HMAC = Envelope(_SHORT_TAG, _seal_short, _unseal_short)

"""AES_128_CTR_HMAC_SHA256_64 of RFC 9605, section 4.5.1.

The tag is short, which is sound only because a key seals one message, and so a forgery can't be
tested without a reader.
"""

from collections.abc import Iterable
from itertools import groupby

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.constant_time import bytes_eq
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from stega_core.story.envelope import Envelope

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

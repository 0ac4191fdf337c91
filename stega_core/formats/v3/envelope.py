"""SIV (Rogaway and Shrimpton, 2006) from HMAC-SHA256 and AES-256-CTR, with 8 bytes of IV.

The IV is the tag, so a key may seal many messages: two that are the same show only that. Two
others share an IV, and so a key stream, once in 2**64 pairs.
"""

from collections.abc import Iterable

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.constant_time import bytes_eq
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from stega_core.story.envelope import Envelope

_IV_BYTES = 8
_CIPHER_KEY, _MAC_KEY = slice(0, 32), slice(32, 64)

CHECKED_BYTES = 4
"""In a story with no row, a check byte follows this much of the IV."""
NOISE_BYTES = 3
"""They start the plain text of a story with no salt, so that a repeated secret looks new."""


def _mac(key: bytes, data: bytes) -> bytes:
    mac = HMAC(key[_MAC_KEY], SHA256())
    mac.update(data)
    return mac.finalize()


def _iv(key: bytes, plain: bytes, context: bytes) -> bytes:
    return _mac(key, b"\0" + len(context).to_bytes(8) + context + plain)[:_IV_BYTES]


def _counted(key: bytes, iv: bytes, data: bytes) -> bytes:
    cipher = Cipher(algorithms.AES(key[_CIPHER_KEY]), modes.CTR(iv + bytes(8)))
    return cipher.encryptor().update(data)


def _seal(key: bytes, plain: bytes, context: bytes) -> bytes:
    iv = _iv(key, plain, context)
    return iv + _counted(key, iv, plain)


def _unseal(key: bytes, candidates: Iterable[bytes], context: bytes) -> bytes | None:
    for message in (one for one in candidates if len(one) >= _IV_BYTES):
        plain = _counted(key, message[:_IV_BYTES], message[_IV_BYTES:])
        if bytes_eq(_iv(key, plain, context), message[:_IV_BYTES]):
            return plain
    return None


def with_check(key: bytes, sealed: bytes) -> bytes:
    """The byte rules out 255 wrong keys in 256 after a dozen words. Without the key it is noise."""
    head = sealed[:CHECKED_BYTES]
    return head + _mac(key, b"\1" + head)[:1] + sealed[CHECKED_BYTES:]


def without_check(message: bytes) -> bytes:
    return message[:CHECKED_BYTES] + message[CHECKED_BYTES + 1 :]


SHORT_SIV = Envelope(_IV_BYTES, _seal, _unseal)

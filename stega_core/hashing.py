"""SHA-256 as one call."""

from collections.abc import Iterable

from cryptography.hazmat.primitives.hashes import SHA256, Hash


def sha256(*chunks: bytes | memoryview) -> bytes:
    """The hash of the chunks, joined."""
    return sha256_of(chunks)


def sha256_of(chunks: Iterable[bytes | memoryview]) -> bytes:
    digest = Hash(SHA256())
    for chunk in chunks:
        digest.update(chunk)
    return digest.finalize()

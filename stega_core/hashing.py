"""Only migration 0003 imports this, and a released migration is never edited."""

from cryptography.hazmat.primitives.hashes import SHA256, Hash


def sha256(*chunks: bytes) -> bytes:
    return Hash.hash(SHA256(), b"".join(chunks))

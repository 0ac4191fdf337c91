"""A room's key schedule. Each day's key gives the next day's, and never the one before."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from cryptography.hazmat.primitives.constant_time import bytes_eq
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

KEY_BYTES = 16
LAST_DAY = 0xFFFF
"""Days are counted from 1970-01-01, in UTC, so a time zone makes no difference."""


def today() -> int:
    return int(time.time() // 86400)


def date_of(day: int) -> date:
    return date(1970, 1, 1) + timedelta(day)


def derive(key: bytes, purpose: str, size: int) -> bytes:
    return HKDF(SHA256(), size, None, f"stega-bot 3 room {purpose}".encode()).derive(key)


@dataclass(frozen=True)
class Chain:
    """The keys from one day on. Renewing a room starts a new chain."""

    first: int
    key: bytes = field(repr=False)
    """The first day's."""
    last: int = LAST_DAY
    """Someone who was removed can still compute later keys, so those open nothing."""

    @classmethod
    def generate(cls, day: int) -> "Chain":
        return cls(day, secrets.token_bytes(KEY_BYTES))

    def since(self, day: int) -> "Chain":
        """Without the keys of earlier days."""
        key = self.key
        for _ in range(self.first, day):
            key = derive(key, "next", KEY_BYTES)
        return replace(self, first=max(self.first, day), key=key)

    def keys(self, days: range) -> Iterator[tuple[int, bytes]]:
        """Each of these days that it holds, with that day's key."""
        chain = self
        for day in range(max(days.start, self.first), min(days.stop, self.last + 1)):
            chain = chain.since(day)
            yield day, chain.key

    def continues(self, other: "Chain") -> bool:
        """Whether the two are one chain, held from different days."""
        return bytes_eq(self.since(other.first).key, other.since(self.first).key)

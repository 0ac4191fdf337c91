"""A packed secret in parts, one for each story, and how a story with no row says which it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from stega_core.story.context import Context

_CHECK_BYTES = 4
HEADER_BYTES = _CHECK_BYTES + 2
LONG_BYTES = 64
"""The engine lets other calls go before the work on a packed secret that is longer."""


@dataclass(frozen=True, repr=False)
class Part:
    series: bytes
    """Keeps two secrets' parts apart: a row's series, or else the `check_of` their pieces."""
    number: int
    """From 1."""
    count: int
    piece: bytes

    def __bytes__(self) -> bytes:
        header = self.series + bytes([self.number, self.count]) if self.count > 1 else b""
        return header + self.piece

    @classmethod
    def parse(cls, plain: bytes, is_whole: bool) -> "Part | None":
        if is_whole:
            return cls(check_of([plain]), 1, 1, plain)
        if len(plain) <= HEADER_BYTES:
            return None
        number, count = plain[_CHECK_BYTES:HEADER_BYTES]
        return cls(plain[:_CHECK_BYTES], number, count, plain[HEADER_BYTES:])


def label(context: Context, is_whole: bool, opening: bytes) -> bytes:
    """The associated data of a story with no row.

    Anyone can write a story's bits again with another model, which would unpack another secret.
    """
    name = f"stega-bot {context.version} {'whole' if is_whole else 'part'}"
    if context.version < 3:
        return name.encode()
    return f"{name}:{context.model.fingerprint}:".encode() + opening


def check_of(pieces: Sequence[bytes]) -> bytes:
    return Hash.hash(SHA256(), b"".join(pieces))[:_CHECK_BYTES]


def split(packed: bytes, most: int, series: bytes | None = None) -> list[Part]:
    """The fewest even parts of at most `most` bytes."""
    count = -(-len(packed) // most)
    cuts = pairwise(len(packed) * index // count for index in range(count + 1))
    series = series or check_of([packed])
    return [Part(series, n, count, packed[start:end]) for n, (start, end) in enumerate(cuts, 1)]

"""What is stored about a story, and how a text finds it without the store knowing any text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from stega_core.errors import InvalidRow
from stega_core.keys import MasterKey
from stega_core.limits import check_text
from stega_core.story.paste import fold

DIGEST_WORDS = 12
_DIGEST_BYTES = 16


@dataclass(frozen=True)
class Row:
    """With the story and the master key it gives the secret. Alone it gives nothing."""

    version: int
    prompt: str = field(repr=False)
    lead: int
    """The tokens of the opening words, which carry nothing."""
    bit_length: int
    salt: bytes = field(repr=False)
    """Erasing it leaves the story unreadable, even with the master key."""
    profile: str
    fingerprint: str
    key_id: str
    digest: bytes
    """Of the story's first twelve words."""
    spare_digest: bytes
    """Of the next twelve. It tells a story with a changed beginning from an ordinary text."""
    series: bytes
    """Shared by the stories of one secret."""
    part: int
    """From 1."""
    parts: int

    def context(self) -> bytes:
        """The associated data of the story's envelope."""
        bound = [self.version, self.prompt, self.lead, self.bit_length, self.profile]
        bound += [self.fingerprint, self.series.hex(), self.part, self.parts]
        return json.dumps(bound, separators=(",", ":")).encode()

    def to_json(self) -> str:
        """One object, with the fields' names as its keys and their bytes in hexadecimal."""
        return json.dumps(asdict(self), default=bytes.hex)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Row":
        """Reads what `to_json` wrote."""
        kinds = {field.name: field.type for field in fields(cls)}
        try:
            values: dict[str, Any] = {
                name: bytes.fromhex(value) if kinds[name] is bytes else value
                for name, value in json.loads(text).items()
            }
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise InvalidRow from None
        if {name: type(value) for name, value in values.items()} != kinds:
            raise InvalidRow
        return cls(**values)


@dataclass(frozen=True)
class Match:
    row: Row
    starts: list[int]
    """Where its story starts in the folded text. Empty if only the spare digest matched."""


def phrase_digests(key: MasterKey, line: str) -> Iterator[tuple[int, bytes]]:
    """The offset and the keyed digest of every twelve words in a row."""
    found = list(re.finditer("[A-Za-z]+", line))
    words = [word[0].lower().encode() for word in found]
    keyed = HMAC(key.derive("digest"), SHA256())
    for index in range(len(words) - DIGEST_WORDS + 1):
        digest = keyed.copy()
        digest.update(b" ".join(words[index : index + DIGEST_WORDS]))
        yield found[index].start(), digest.finalize()[:_DIGEST_BYTES]


def digests(keys: Sequence[MasterKey], text: str) -> set[bytes]:
    """The rows to fetch for a text are those whose digest or spare digest is one of these."""
    check_text(text)
    line = fold(text)
    return {digest for key in keys for _, digest in phrase_digests(key, line)}


def matches(keys: Sequence[MasterKey], line: str, rows: Iterable[Row]) -> list[Match]:
    offsets = defaultdict(list)
    for key in keys:
        for offset, digest in phrase_digests(key, line):
            offsets[digest].append(offset)
    return [
        Match(row, offsets.get(row.digest, []))
        for row in dict.fromkeys(rows)
        if row.digest in offsets or row.spare_digest in offsets
    ]


def locate(keys: Sequence[MasterKey], text: str, rows: Iterable[Row]) -> list[Row]:
    """The rows whose stories seem to be in the text. It needs no model."""
    check_text(text)
    return [match.row for match in matches(keys, fold(text), rows)]

"""What is stored about a story that is written under a master key."""

import json
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from stega_core.errors import InvalidRow


@dataclass(frozen=True)
class Row:
    """With the story and the master key it gives the secret. Alone it gives nothing."""

    version: int
    prompt: str = field(repr=False)
    lead: int
    """The tokens of the opening words, which carry nothing."""
    bit_length: int
    salt: bytes = field(repr=False)
    """Erasing it leaves the story unreadable, even with the master key. In format 3 it ends with
    the tag."""
    profile: str
    fingerprint: str
    key_id: str
    digest: bytes
    """Of the story's first phrase."""
    spare_digest: bytes
    """Of a later one, which finds a story whose beginning is changed."""
    series: bytes
    """Shared by the stories of one secret."""
    part: int
    """From 1."""
    parts: int

    @property
    def topic(self) -> str:
        """What the story is about, in words fit to show its author."""
        if self.version >= 3:
            return self.prompt.partition(": ")[2]
        about = re.search(r"It is about (?:this: (.*)|(.*?)\.?$)", self.prompt, re.MULTILINE)
        return (about[1] or about[2]) if about else ""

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

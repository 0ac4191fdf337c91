"""A secret that waits for a story to ride in."""

from bot.values import Label, Place, Policy, Value


class WaitingSecret(Value):
    series: bytes
    author_id: int
    place: Place
    secret: bytes
    label: Label | None = None
    terms: Policy
    passphrase: str | None
    key_id: str
    part: int = 1
    """The next to be posted."""
    parts: int
    size: int | None = None
    """Packed, in bytes. Without it, it shares its story with no other message."""
    language: str = "en"
    """Of the parts so far. One model reads them all."""
    sent_at: float = 0
    last_turn_at: float = 0

    @property
    def members(self) -> frozenset[int]:
        """Secrets that have the same members are one conversation."""
        return frozenset({self.author_id, *(self.terms.readers or ())})

    @property
    def queued_at(self) -> float:
        """After each part, a long secret goes to the back of the queue."""
        return max(self.sent_at, self.last_turn_at)

    @property
    def parts_left(self) -> int:
        return self.parts - self.part + 1

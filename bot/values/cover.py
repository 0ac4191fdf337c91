"""A secret that waits for a story to ride in."""

from bot.values import Cover, Label, Place, Policy, Value


class WaitingSecret(Value):
    series: bytes
    author_id: int
    ride: Cover
    place: Place
    secret: bytes
    label: Label | None = None
    terms: Policy
    passphrase: str | None
    key_id: str
    part: int = 1
    """The next to be posted."""
    parts: int
    language: str = "en"
    """Of the parts so far. One model reads them all."""

"""A secret that waits for a story to ride in."""

from bot.values import Label, Place, Ride, Terms, Value


class WaitingSecret(Value):
    series: bytes
    author_id: int
    ride: Ride
    place: Place
    secret: bytes
    label: Label | None = None
    terms: Terms
    passphrase: str | None
    key_id: str
    version: int
    part: int = 1
    """The next to be posted."""
    parts: int
    language: str = "en"
    """Of the parts so far. One model reads them all."""

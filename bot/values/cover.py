"""A secret that waits for a story to ride in."""

from typing import Literal

from bot.values import Place, Terms, Value

Ride = Literal["story", "slot"]
"""The answer to its author's next /story, or the group's next daily story."""


class WaitingSecret(Value):
    series: bytes
    author_id: int
    ride: Ride
    place: Place
    secret: bytes
    terms: Terms
    passphrase: str | None
    key_id: str
    version: int
    part: int = 1
    """The next to be posted."""
    parts: int

"""All that decides a story's bits, as one value. `versions` has the values."""

from collections.abc import Callable
from dataclasses import dataclass

from stega_core.envelope import Envelope
from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.story.alphabet import Alphabet
from stega_core.story.profiles import Profile


@dataclass(frozen=True)
class Format:
    version: int
    context: Callable[[Model, str, list[int], int], Feed]
    """From a prompt, the story so far and the rows of logits wanted: what the model sees."""
    continuation: str
    """The prompt for the body of a story whose reader has no row to find one in."""
    alphabet: Alphabet
    fold: Callable[[str], str]
    profile_named: Callable[[str], Profile]
    padded_size: Callable[[int], int]
    envelope: Envelope

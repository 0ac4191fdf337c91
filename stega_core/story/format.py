"""All that decides a story's bits, as one value. `stega_core.formats` has the values."""

from collections.abc import Callable
from dataclasses import dataclass

from stega_core.model import Model
from stega_core.model.engine import Feed
from stega_core.packing import Packing
from stega_core.story.alphabet import Alphabet
from stega_core.story.envelope import Envelope
from stega_core.story.phrases import Phrases
from stega_core.story.profiles import Profile


@dataclass(frozen=True, eq=False)
class Format:
    version: int
    feed: Callable[[Model, str], Feed]
    """What the model sees before a story with this prompt."""
    alphabet: Alphabet
    profiles: tuple[Profile, ...]
    """Those that a story with no row may have. Nothing names it, so a reader tries each."""
    clean: Callable[[str], str]
    straighten: Callable[[str], str]
    """These two undo what copying does. `folding` says how they differ."""
    packing: Packing
    envelope: Envelope
    phrases: Phrases
    """How a text finds its row."""
    continuation: Callable[[str], str]
    """From a story's first sentence: the prompt for its body, if it has no row to hold one."""
    opening_sentences: int
    """The most that such a story has before its body."""
    first_token: Profile | None = None
    """The table of a story's first token, if it may start with no opening."""
    bars_prompt: bool = False
    """Whether the prompt's phrases count as said already."""

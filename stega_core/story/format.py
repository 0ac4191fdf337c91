"""All that decides a story's bits, as one value. `stega_core.formats` has the values."""

from collections.abc import Callable
from dataclasses import dataclass

from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.packing import Contents
from stega_core.story import folding, phrases
from stega_core.story.context import Context
from stega_core.story.envelope import Envelope
from stega_core.story.phrases import Phrases


@dataclass(frozen=True, eq=False)
class Format:
    version: int
    context: Callable[[Model, str], Context]
    """From a row's prompt."""
    envelope: Envelope
    unpack: Callable[[Model, bytes, Callable[[], object]], Job[Contents]]
    clean: Callable[[str], str] = folding.clean
    straighten: Callable[[str], str] = folding.straighten
    """These two undo what copying does. `folding` says how they differ."""
    phrases: Phrases = phrases.LETTERS
    """How a text finds its row."""

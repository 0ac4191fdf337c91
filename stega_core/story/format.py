"""All that decides a story's bits and its look, as one value. `versions` has the values."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random

from stega_core.compression import Packing
from stega_core.envelope import Envelope
from stega_core.model.engine import Job
from stega_core.story.context import Rules
from stega_core.story.languages import Language
from stega_core.story.pen import Pen
from stega_core.story.phrases import Phrases
from stega_core.story.prompts import Premise
from stega_core.story.styles import Style


@dataclass(frozen=True)
class Manner:
    """How a format's stories are written. No reading depends on it."""

    styles: Collection[str]
    takes_begin: bool
    premise: Callable[[Random, str | None, Style, str, Language], Premise]
    """From a topic, a style, the user's own first words and a language."""
    suits: Callable[[str, Style, Language], bool]
    """Whether a continuation goes on in a style and a language."""
    patience: int
    """The tokens of a free first sentence before its end is hastened."""
    gives_up: Callable[[str, str, int, Language], bool]
    """From the prompt, the line so far, how much of it the writer was given, and its language."""
    ending: Callable[[Pen, Style, bool], Job[None]]
    """Brings a story to its end, once the payload is in. The flag asks for a spare sentence."""
    fewest_paragraphs: int


@dataclass(frozen=True)
class Format:
    version: int
    rules: Rules
    """How a model's logits become tables."""
    clean: Callable[[str], str]
    straighten: Callable[[str], str]
    """These two undo what copying does. `paste` says how they differ."""
    packing: Packing
    envelope: Envelope
    phrases: Phrases
    """How a text finds its row."""

    continuation: Callable[[str], str]
    """From a story's first sentence: the prompt for its body, if it has no row to hold one."""
    opening_sentences: int
    """The most that such a story has before its body."""
    salt_bytes: int
    """At the start of its message."""
    passphrase_bytes: Callable[[str], bytes]

    manner: Manner

    def fold(self, text: str) -> str:
        """The text as one line, as it was coded."""
        return self.straighten(self.clean(text))

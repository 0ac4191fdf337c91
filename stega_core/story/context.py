"""What the model sees before a story, and how a job asks for its logits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import eq

from stega_core.model import Model
from stega_core.model.arithmetic import Floats
from stega_core.model.engine import PASS_COST, Feed, Job
from stega_core.story.alphabet import SCRIPTS
from stega_core.story.profiles import Profile
from stega_core.story.tables import Draft
from stega_core.story.vocabulary import vocabulary_of


class Context(ABC):
    """A model and a prompt: with a profile, all that a story's tables rest on."""

    version: int
    alphabet = SCRIPTS
    feed: Feed
    """What the model sees before the story."""
    space = ""
    """What the story's first token starts with, and its text doesn't show."""

    def __init__(self, model: Model, prompt: str) -> None:
        self.model, self.prompt = model, prompt
        self.vocabulary = vocabulary_of(model, self.alphabet)

    def encode(self, line: str) -> list[int]:
        return self.model.encode(line and self.space + line)

    @abstractmethod
    def draft(self, profile: Profile, opening: Sequence[int]) -> Draft | None:
        """None if the format doesn't allow the opening."""


class Predictor:
    """One job's use of the model. It feeds only what differs from the sequence it last fed."""

    def __init__(self, tick: Callable[[], object] = lambda: None) -> None:
        self.spent = 0
        """The work so far, in tokens."""
        self._tick = tick
        self._prefix: tuple[int, ...] | None = None
        self._held: list[int] = []

    def logits(self, context: Context, story: Sequence[int], rows: int = 1) -> Job[Floats]:
        """What follows each of the story's last `rows` tokens."""
        tokens, prefix = [*context.feed.tokens, *story], context.feed.prefix
        if prefix != self._prefix:
            feed = replace(context.feed, tokens=tokens, rows=rows)
        else:
            kept = sum(takewhile(bool, map(eq, tokens[:-rows], self._held)))
            feed = Feed(tokens[kept:], rows, back=len(self._held) - kept)
        self._prefix, self._held = prefix, tokens
        self.spent += PASS_COST + len(feed.tokens)
        logits = yield feed
        self._tick()
        return logits

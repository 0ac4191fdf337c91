"""What the model sees before a story, and how a job asks for its logits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from operator import eq

from stega_core.model import Model
from stega_core.model.arithmetic import Floats
from stega_core.model.engine import PASS_COST, Feed, Job
from stega_core.story.alphabet import Position
from stega_core.story.format import Format
from stega_core.story.profiles import Profile
from stega_core.story.tables import Draft
from stega_core.story.vocabulary import Vocabulary, vocabulary_of


@dataclass(frozen=True)
class Context:
    """A model, a format and a prompt: with a profile, all that a story's tables rest on."""

    model: Model
    form: Format
    prompt: str
    unfiltered: Vocabulary | None = None
    """In place of the alphabet's, for the study's controls."""

    @cached_property
    def feed(self) -> Feed:
        return self.form.feed(self.model, self.prompt)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.unfiltered or vocabulary_of(self.model, self.form.alphabet)

    @property
    def space(self) -> str:
        """A space that ends the prompt belongs to the story's first token."""
        return " " * self.prompt.endswith(" ")

    def encode(self, line: str) -> list[int]:
        return self.model.encode(line and self.space + line)

    def draft(self, profile: Profile, opening: Sequence[int]) -> Draft | None:
        """None if the opening is outside the alphabet."""
        if opening or not self.form.first_token:
            draft = Draft(
                self.vocabulary, profile, position=Position.PAUSE if self.space else Position.SPACE
            )
        else:
            position = Position.BEFORE_START if self.space else Position.START
            draft = Draft(self.vocabulary, profile, self.form.first_token, position)
        if self.form.bars_prompt:
            asked = (self.feed.prefix or ())[len(self.model.template.before) :]
            draft.bar([*asked, *self.feed.tokens])
        return draft if draft.extend(opening) else None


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

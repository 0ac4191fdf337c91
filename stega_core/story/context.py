"""What the model is told before a story, and how it is asked. The words are part of the formats."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from operator import eq

from stega_core.model import Model
from stega_core.model.arithmetic import Floats
from stega_core.model.engine import PASS_COST, Feed, Job
from stega_core.story.alphabet import Alphabet, Place
from stega_core.story.candidates import Draft
from stega_core.story.characters import LETTERS, UNSPACED_LETTERS, pattern
from stega_core.story.languages import ENGLISH, Language
from stega_core.story.profiles import Profile
from stega_core.story.styles import STYLES, Style
from stega_core.story.vocabulary import Vocabulary, vocabulary_of

_INSTRUCTION = "Write a gentle story in simple words."


def begin(model: Model, prompt: str, story: Sequence[int] = (), rows: int = 1) -> Feed:
    """Format 1: a chat in which the model's answer begins with `story`."""
    fixed = (*model.template.before, *model.encode(_INSTRUCTION))
    return Feed([*model.encode(f" {prompt}"), *model.template.after, *story], rows, prefix=fixed)


TALE = "Write a gentle story in simple words."
NOTE = "Write a few lines about my day, in the first person.\nWell, where do I start?\n"
ABROAD = "Write a short, simple text about everyday life."
_PERSONAL = re.compile(
    r"[!?]|(?<![A-Za-z])(i|me|my|we|us|our|you|your|hi|hey|hello|dear|sorry|thanks|today|yesterday)"
    r"(?![A-Za-z])",
    re.ASCII | re.IGNORECASE,
)
_BEYOND_ASCII = re.compile(f"[{pattern(f'{LETTERS} {UNSPACED_LETTERS}')}]")

_FIXED_HEADS = [f"{style.request} It is about" for style in STYLES.values()]


def continuation(first_sentence: str) -> str:
    """Format 2's prompt for a story with no row, whose only sign of its style is how it opens."""
    if _BEYOND_ASCII.search(first_sentence):
        return ABROAD
    return NOTE if _PERSONAL.search(first_sentence) else TALE


def suits(prompt: str, style: Style, language: Language) -> bool:
    return prompt == (ABROAD if language != ENGLISH else TALE if style.name == "story" else NOTE)


def begin_answer(model: Model, prompt: str) -> Feed:
    """Format 2: the prompt's first line is the request, and the rest starts the model's answer.

    What many prompts start with goes in the prefix, which the engine computes once.
    """
    request, _, answer = prompt.partition("\n")
    tokens = [
        *model.encode(request),
        *model.template.after,
        *model.encode(answer.removesuffix(" ")),
    ]
    heads = (model.encode(head) for head in _FIXED_HEADS if request.startswith(head))
    fixed = next((len(head) for head in heads if tokens[: len(head)] == head), 0)
    if prompt in (TALE, NOTE, ABROAD):
        fixed = len(tokens) - 1
    return Feed(tokens[fixed:], prefix=(*model.template.before, *tokens[:fixed]))


@dataclass(frozen=True)
class Rules:
    context: Callable[[Model, str], Feed]
    alphabet: Alphabet
    first_token: Profile | None = None
    """The table of a story's first token, if it may start with no opening."""
    bars_prompt: bool = False
    """Whether the prompt's phrases count as said already."""


@dataclass(frozen=True)
class Context:
    """A model, a format's rules and a prompt: with a profile, all that a story's tables rest on."""

    model: Model
    rules: Rules
    prompt: str
    unfiltered: Vocabulary | None = None
    """In place of the alphabet's, for the study's controls."""

    @cached_property
    def feed(self) -> Feed:
        return self.rules.context(self.model, self.prompt)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.unfiltered or vocabulary_of(self.model, self.rules.alphabet)

    @property
    def space(self) -> str:
        """A space that ends the prompt belongs to the story's first token."""
        return " " * self.prompt.endswith(" ")

    def encode(self, line: str) -> list[int]:
        return self.model.encode(line and self.space + line)

    def draft(self, profile: Profile, opening: Sequence[int]) -> Draft | None:
        """None if the opening is outside the alphabet."""
        if opening or not self.rules.first_token:
            draft = Draft(
                self.vocabulary, profile, place=Place.PAUSE if self.space else Place.SPACE
            )
        else:
            place = Place.BEFORE_START if self.space else Place.START
            draft = Draft(self.vocabulary, profile, self.rules.first_token, place)
        if self.rules.bars_prompt:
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

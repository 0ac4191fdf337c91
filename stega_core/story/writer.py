"""Writes a story whose words a chooser picks, and brings it to an end."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import Protocol

from stega_core.coders.embedding import sample
from stega_core.coders.information import Weights
from stega_core.format import Format
from stega_core.limits import MAX_STORY_CHARS, MAX_STORY_TOKENS
from stega_core.model import Model
from stega_core.model.engine import Feed, Job
from stega_core.story import layout, prompts
from stega_core.story.candidates import Draft
from stega_core.story.profiles import PROFILES, Profile
from stega_core.story.prompts import Premise
from stega_core.story.vocabulary import Vocabulary, vocabulary_of

_SENTENCE_TOKENS = 80
_CALM = replace(PROFILES["paper"], temperature=0.7)


class Chooser(Protocol):
    @property
    def done(self) -> bool:
        """Whether the story may end."""

    def choose(self, weights: Weights) -> int: ...


class Stuck(Exception):
    """This attempt gives no good story. Another, with new random bits, may."""


@dataclass(frozen=True, repr=False)
class Written:
    text: str
    lead: int
    """The tokens of the opening."""
    chosen: int
    """The tokens that the chooser picked. The rest are the ending."""


class Writer:
    """One attempt at one story. `tick` is called after each token."""

    def __init__(
        self,
        model: Model,
        form: Format,
        profile: Profile,
        premise: Premise,
        rng: Random,
        tick: Callable[[], object] = lambda: None,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        self._model, self._rng, self._tick = model, rng, tick
        self._draft = Draft(vocabulary or vocabulary_of(model, form.alphabet), profile)
        self._draft.extend(model.encode(premise.opening))
        self._feed = form.context(model, premise.prompt, list(self._draft.tokens), 1)

    def first_sentence(self) -> Job[str]:
        """Completes the opening with words that carry nothing."""
        self._draft.profile = _CALM
        yield from self._end_sentence(patience=10)
        return self._draft.text

    def story(self, chooser: Chooser) -> Job[Written]:
        draft = self._draft
        lead = len(draft.tokens)
        while not chooser.done:
            yield from self._token(lambda _, weights: chooser.choose(weights))
        chosen = len(draft.tokens) - lead
        yield from self._end_sentence(patience=0)

        closer = self._model.encode(f" {prompts.closer(self._rng)}")
        draft.extend(closer)
        draft.profile = _CALM
        self._feed = replace(self._feed, tokens=[*self._feed.tokens, *closer])
        yield from self._end_sentence(patience=7)

        text, sentences = layout.paragraphs(draft.text), layout.sentences(draft.text)
        if len(text) > MAX_STORY_CHARS or len(set(sentences)) < len(sentences):
            raise Stuck
        return Written(text, lead, chosen)

    def _end_sentence(self, patience: int) -> Job[None]:
        """Samples on. After `patience` tokens, a full stop is favoured wherever one fits."""

        def eager(tokens: list[int], weights: Weights) -> int:
            pairs = zip(tokens, weights, strict=True)
            return sample(
                [w * (16 if self._draft.would_end(t) else 1) for t, w in pairs], self._rng
            )

        for count in range(_SENTENCE_TOKENS):
            if self._draft.complete:
                return
            yield from self._token(
                eager if count >= patience else lambda _, w: sample(w, self._rng)
            )
        raise Stuck

    def _token(self, pick: Callable[[list[int], Weights], int]) -> Job[None]:
        draft = self._draft
        table = draft.table((yield self._feed)[-1])
        if not table.tokens or len(draft.tokens) >= MAX_STORY_TOKENS:
            raise Stuck
        draft.choose(table, pick(table.tokens, table.weights))
        self._feed = Feed(draft.tokens[-1:])
        self._tick()

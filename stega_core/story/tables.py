"""The table of tokens that may come next. The writer and the reader share this one routine."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice

import numpy as np

from stega_core.coders.information import surprisal
from stega_core.model.arithmetic import Floats, odds
from stega_core.story.alphabet import Position, State
from stega_core.story.profiles import Profile
from stega_core.story.vocabulary import Vocabulary

_ECHO = 4
"""No word may start after the same four tokens twice, so the model can't loop."""
_BATCH = 80
"""Ranked tokens are made Python's this many at a time."""


class Stuck(Exception):
    """This attempt gives no good story. Another, with new random bits, may."""


@dataclass(frozen=True, repr=False)
class Table:
    tokens: list[int]
    weights: list[int]
    """Positive, largest first."""


class Draft:
    """A story so far."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        profile: Profile,
        first_token: Profile | None = None,
        position: Position = Position.SPACE,
    ) -> None:
        self.vocabulary = vocabulary
        self.profile = profile
        self.tokens: list[int] = []
        self._first_token = first_token
        self._state = State(position)
        self._word: tuple[int, ...] = ()
        self._said: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
        self.words, self.bits = 0.0, 0.0  # Of the chosen tokens.

    @property
    def text(self) -> str:
        return self.vocabulary.text(self.tokens).removeprefix(" ")

    @property
    def position(self) -> Position:
        return self._state.position

    @property
    def complete(self) -> bool:
        """Whether it ends on a full sentence."""
        return self.vocabulary.alphabet.ends_sentence(self._state, self.vocabulary.text(self._word))

    def would_end(self, token: int) -> bool:
        word = self.vocabulary.text(self._word_with(token))
        return self.vocabulary.alphabet.ends_sentence(
            self.vocabulary.after(self._state, token), word
        )

    def table(self, logits: Floats) -> Table:
        """The likeliest admitted tokens. It is empty only if the model has no way on."""
        profile = self.profile if self.tokens else self._first_token or self.profile
        temperature = profile.temperature_after(self.words, self.bits)
        # Only a short cut: whatever lies beyond this reach is well under the floor.
        reach = temperature * math.log(profile.floor * 1.05) if profile.floor else math.inf
        tokens = list(islice(self._admitted(logits, reach), profile.top_k))
        if not tokens:
            return Table([], [])
        # exp2 is not quite monotonic, and the coders count on an ordered table.
        weights = np.minimum.accumulate(odds(logits[tokens], temperature))
        if profile.floor:
            weights = weights[weights * profile.floor >= weights[0]]
        return Table(tokens[: len(weights)], weights.tolist())

    def choose(self, table: Table, index: int) -> None:
        token = table.tokens[index]
        self.bits += surprisal(table.weights, index)
        self.words += self.vocabulary.words(token)
        self.extend([token])

    def extend(self, tokens: Iterable[int]) -> bool:
        """Adds tokens that no table offered, unless they are outside the alphabet."""
        for token in tokens:
            if (state := self.vocabulary.after(self._state, token)) is None:
                return False
            if self._starts_word(token):
                self._said[tuple(self.tokens[-_ECHO:])].add(token)
            self._state, self._word = state, self._word_with(token)
            self.tokens.append(token)
        return True

    def bar(self, tokens: Sequence[int]) -> None:
        """Counts another text's phrases as said."""
        for index in range(_ECHO, len(tokens)):
            if self._starts_word(tokens[index]):
                self._said[tuple(tokens[index - _ECHO : index])].add(tokens[index])

    def copy(self) -> "Draft":
        twin = copy(self)
        twin.tokens = list(self.tokens)
        twin._said = defaultdict(set, {key: set(said) for key, said in self._said.items()})
        return twin

    def _starts_word(self, token: int) -> bool:
        return self.vocabulary.word_starts[token]

    def _word_with(self, token: int) -> tuple[int, ...]:
        return (token,) if self._starts_word(token) else (*self._word, token)

    def _admitted(self, logits: Floats, reach: float) -> Iterator[int]:
        """Likeliest first, as far as logits within `reach` of the first one's."""
        echoes, first = self._said.get(tuple(self.tokens[-_ECHO:]), ()), -math.inf
        spells, starts, word = self.vocabulary.spells, self.vocabulary.word_starts, self._word
        for token, logit in self._ranked(logits):
            if first - logit > reach:
                return
            if token not in echoes and spells((token,) if starts[token] else (*word, token)):
                if logit > first:
                    first = logit
                yield token

    def _ranked(self, logits: Floats) -> Iterator[tuple[int, float]]:
        """The alphabet's tokens, likeliest first, ties to the lower id. Sorts only what is used."""
        tokens = self.vocabulary.allowed(self._state)
        values = logits.take(tokens)
        ceiling, depth = np.float32(np.inf), 6.0
        lowest, highest = values.min(initial=np.inf), values.max(initial=-np.inf)
        while ceiling > lowest:
            level = highest - np.float32(depth)
            band = np.flatnonzero((values >= level) & (values < ceiling))
            band = band[np.argsort(-values[band], kind="stable")]
            for start in range(0, len(band), _BATCH):
                some = band[start : start + _BATCH]
                yield from zip(tokens[some].tolist(), values[some].tolist(), strict=True)
            ceiling, depth = level, depth * 1.5

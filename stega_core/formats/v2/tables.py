"""The tables of formats 1 and 2: the likeliest tokens that the alphabet admits."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from stega_core.model.arithmetic import Floats, odds
from stega_core.story.alphabet import Position, State
from stega_core.story.profiles import Profile
from stega_core.story.tables import Draft, Table
from stega_core.story.vocabulary import Vocabulary

_ECHO = 4
"""No word may start after the same four tokens twice."""
_BATCH = 80
"""Ranked tokens are made Python's this many at a time."""
_GAIN, _SWING = 1 / 96, 0.375


class Ranking(NamedTuple):
    top_k: int = 8
    temperature: float = 0.8
    floor: int | None = None
    """A candidate this many times less likely than the first is dropped."""
    bits_per_word: float | None = None
    """The rate that the temperature is steered to."""


RANKINGS = {
    "default": Ranking(64, 1.05, 32, 3.125),
    "compact": Ranking(256, 1.2, 64, 4.125),
    "calm": Ranking(32, 0.8, 16, 2.25),
}
_FIRST_TOKEN = Ranking(64, 1.625, 32)
"""Under every profile, for a story with no opening."""


class RankedDraft(Draft):
    def __init__(self, vocabulary: Vocabulary, profile: Profile, position: Position) -> None:
        super().__init__(vocabulary, profile)
        self._ranking = RANKINGS.get(profile.name, Ranking())
        self._state = State(position)
        self._word: tuple[int, ...] = ()
        self._said: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)

    def table(self, logits: Floats, seen: int | None = None) -> Table:
        is_first = (
            self._state.position in (Position.BEFORE_START, Position.START) and not self.tokens
        )
        top_k, temperature, floor, rate = _FIRST_TOKEN if is_first else self._ranking
        if rate:
            temperature += min(max((rate * self.words - self.bits) * _GAIN, -_SWING), _SWING)
        # Only a short cut: whatever lies beyond this reach is well under the floor.
        reach = temperature * math.log(floor * 1.05) if floor else math.inf
        tokens = np.array(list(islice(self._admitted(logits, reach), top_k)), np.int64)
        if not len(tokens):
            return Table(tokens, tokens)
        # exp2 is not quite monotonic, and the coders count on an ordered table.
        weights = np.minimum.accumulate(odds(logits[tokens], temperature))
        if floor:
            weights = weights[weights * floor >= weights[0]]
        return Table(tokens[: len(weights)], weights)

    def extend(self, tokens: Iterable[int]) -> bool:
        for token in tokens:
            if (state := self.vocabulary.after(self._state, token)) is None:
                return False
            if self.vocabulary.word_starts[token]:
                self._said[tuple(self.tokens[-_ECHO:])].add(token)
                self._word = ()
            self._state, self._word = state, (*self._word, token)
            self.tokens.append(token)
        return True

    def bar(self, tokens: Sequence[int]) -> None:
        """Counts another text's phrases as said."""
        for index in range(_ECHO, len(tokens)):
            if self.vocabulary.word_starts[tokens[index]]:
                self._said[tuple(tokens[index - _ECHO : index])].add(tokens[index])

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

"""A word confusion network: an n-best list aligned to its best hypothesis, one slot a word."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.voice.hypothesis import Hypothesis, NBest, Token
from bot.voice.words import Word, align, words_of

States = NDArray[np.float32]


@dataclass(frozen=True, repr=False)
class Path:
    """One hypothesis's way through the slots."""

    text: str
    posterior: float
    slots: list[list[Word]]
    """Its words in each: none, one or several."""

    def spelling(self, region: range) -> str:
        words = [word for index in region for word in self.slots[index]]
        return self.text[words[0].start : words[-1].end] if words else ""

    def key(self, region: range) -> str:
        return " ".join(word.key for index in region for word in self.slots[index])


class Network:
    def __init__(self, nbest: NBest, states: States | None = None) -> None:
        """`states` has a row of the recogniser's inner values for each slot."""
        self._best = best = nbest.hypotheses[0]
        self.text = best.text
        self.words = words_of(best.text)
        self.states = np.zeros((len(self.words), 0), np.float32) if states is None else states
        top = max(hypothesis.log_probability for hypothesis in nbest.hypotheses)
        odds = [math.exp(hypothesis.log_probability - top) for hypothesis in nbest.hypotheses]
        self.paths = [
            self._path(hypothesis, share / sum(odds))
            for hypothesis, share in zip(nbest.hypotheses, odds, strict=True)
            if self.words
        ]

    def _path(self, hypothesis: Hypothesis, posterior: float) -> Path:
        words = words_of(hypothesis.text)
        slots: list[list[Word]] = [[] for _ in self.words]
        for word, places in zip(words, align(self.words, words), strict=True):
            slots[places[0]].append(word)
        return Path(hypothesis.text, posterior, slots)

    def arcs(self, region: range) -> dict[str, float]:
        """Each reading of these slots, with its posterior."""
        posteriors: dict[str, float] = defaultdict(float)
        for path in self.paths:
            posteriors[path.key(region)] += path.posterior
        return posteriors

    def alternatives(self, region: range) -> list[str]:
        """What else was heard in these slots, likeliest first."""
        arcs, heard = self.arcs(region), self.paths[0].key(region)
        spellings = {path.key(region): path.spelling(region) for path in reversed(self.paths)}
        others = sorted((key for key in arcs if key not in (heard, "")), key=lambda k: -arcs[k])
        return [spellings[key] for key in others]

    def tokens(self, index: int) -> list[Token]:
        """Those that spell a word of the best hypothesis."""
        word, tokens = self.words[index], self._best.tokens
        starts = [0, *(token.end for token in tokens)]
        pairs = zip(starts, tokens, strict=False)
        return [token for start, token in pairs if start < word.end and token.end > word.start]

    def confidence(self, index: int) -> float:
        """The recogniser's probability for a word of the best hypothesis."""
        return math.exp(sum(token.log_probability for token in self.tokens(index)))

    def opens_sentence(self, index: int) -> bool:
        if index == 0:
            return True
        before, word = self.words[index - 1 : index + 1]
        is_title = before.key in ("mr", "mrs", "ms", "dr", "st")
        return not is_title and any(mark in self.text[before.end : word.start] for mark in ".!?")

    def capitalised(self, index: int) -> bool:
        """Whether it has a capital that neither its place nor the pronoun I explains."""
        word = self.words[index]
        is_pronoun = word.key in ("i", "im", "ive", "ill", "id")
        return self.text[word.start].isupper() and not (is_pronoun or self.opens_sentence(index))

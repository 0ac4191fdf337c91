"""What the classifier knows of each slot.

The features are those of Marin, Ostendorf and He, "Learning Phrase Patterns for ASR Name Error
Detection Using Semantic Similarity", and some that only a recogniser like Whisper can give.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, pstdev
from typing import Literal

from pydantic import BaseModel

from bot.voice.network import Network

Features = dict[str, float]
Extra = Literal["capitals", "tokens"]

_ORDER = 3


class Cues(BaseModel, frozen=True):
    """The lexical features. A phrase is words with spaces between them."""

    patterns: tuple[str, ...] = ()
    """Found anywhere in the slot's sentence, in order, with any gaps."""
    classes: dict[str, tuple[str, ...]] = {}
    """The words that may stand for a word of a pattern."""
    ngrams: tuple[str, ...] = ()
    """Found anywhere in the slot's sentence, with no gaps."""
    local: tuple[str, ...] | Literal["all"] = ()
    """N-grams that hold the slot or touch it."""


def structure(network: Network) -> list[Features]:
    """The spread of each slot's arcs, and its word's confidence."""
    slots = []
    for index in range(len(network.words)):
        posteriors = list(network.arcs(range(index, index + 1)).values())
        slots.append(
            {
                "top posterior": max(posteriors),
                "arc count": len(posteriors) / 4,
                "arc mean": fmean(posteriors),
                "arc deviation": pstdev(posteriors),
                "confidence": network.confidence(index),
            }
        )
    return slots


def extras(network: Network, kinds: Sequence[Extra]) -> list[Features]:
    slots: list[Features] = [{} for _ in network.words]
    for index, features in enumerate(slots):
        for kind in kinds:
            features |= (_capitals if kind == "capitals" else _tokens)(network, index)
    return slots


def _capitals(network: Network, index: int) -> Features:
    capital, doubt = network.capitalised(index), 1 - network.confidence(index)
    opens, here = network.opens_sentence(index), range(index, index + 1)
    share = sum(path.posterior for path in network.paths if path.spelling(here)[:1].isupper())
    beside = [n for n in (index - 1, index + 1) if 0 <= n < len(network.words)]
    return {
        "capital": capital,
        "capital in doubt": capital * doubt,
        "capital in any arc": 0 if opens else share,
        "capital beside": any(map(network.capitalised, beside)),
        "opens sentence": opens,
        "opens sentence in doubt": opens * doubt,
    }


def _tokens(network: Network, index: int) -> Features:
    """A rare word takes several tokens, and Whisper hesitates over each."""
    tokens, word = network.tokens(index), network.words[index]
    beside = [n for n in (index - 1, index + 1) if 0 <= n < len(network.words)]
    pieces = len(tokens) - any(mark in network.text[word.start : word.end] for mark in "'’")
    return {
        "several tokens": pieces > 1,
        "token count": min(pieces, 4) / 2,
        "surprisal": math.log1p(-sum(token.log_probability for token in tokens)),
        "entropy": max((token.entropy for token in tokens), default=0) / 2,
        "doubt beside": max((1 - network.confidence(n) for n in beside), default=0),
        "digits": not word.key.isalpha(),
    }


def sentences(network: Network) -> list[list[str]]:
    keys = [word.key for word in network.words]
    starts = filter(network.opens_sentence, range(len(keys)))
    return [keys[start:end] for start, end in pairwise([*starts, len(keys)])]


def ngrams(words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the text of each unigram, bigram and trigram."""
    for size in range(1, _ORDER + 1):
        for start in range(len(words) - size + 1):
            yield start, start + size, " ".join(words[start : start + size])


class Lexical:
    """Finds a set of cues."""

    def __init__(self, cues: Cues) -> None:
        self._patterns = {
            pattern: [frozenset((word, *cues.classes.get(word, ()))) for word in pattern.split()]
            for pattern in cues.patterns
        }
        self._ngrams = frozenset(cues.ngrams)
        self._local = None if cues.local == "all" else frozenset(cues.local)

    def __call__(self, network: Network) -> list[Features]:
        return [slot for words in sentences(network) for slot in self._sentence(words)]

    def _sentence(self, words: list[str]) -> list[Features]:
        found = [f"pattern: {name}" for name, p in self._patterns.items() if _occurs(p, words)]
        found += [f"n-gram: {text}" for _, _, text in ngrams(words) if text in self._ngrams]
        slots = [dict.fromkeys(found, 1.0) for _ in words]
        for start, end, text in ngrams(words):
            if self._local is None or text in self._local:
                for index in range(max(start - 1, 0), min(end + 1, len(words))):
                    slots[index][f"at {start - index}: {text}"] = 1
        return slots


def of_slots(network: Network, kinds: Sequence[Extra], lexical: Lexical) -> list[Features]:
    """All the named features of each slot."""
    slots = zip(structure(network), extras(network, kinds), lexical(network), strict=True)
    return [a | b | c for a, b, c in slots]


def _occurs(pattern: list[frozenset[str]], words: list[str]) -> bool:
    rest = iter(words)
    return all(not members.isdisjoint(rest) for members in pattern)

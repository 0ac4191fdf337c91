"""Format 3's table: every token that a line of text can hold, weighed by the model and a voice."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from stega_core.model.arithmetic import Floats, odds
from stega_core.story import characters, folding
from stega_core.story.profiles import Profile
from stega_core.story.tables import OTHERS, Draft, Table
from stega_core.story.vocabulary import Vocabulary
from stega_core.story.voices import Voice

# What is added to a logit, in eighths. The sums are exact in float32.
_UNUSUAL, _AVOIDED, _AVOIDED_AFTER, _ECHO, _RECENT = -40, -40, -24, -24, -6
_RECENT_TOKENS, _LONG_TOKEN = 24, 5
_UNLISTED_FIRST = np.float32(4)
_DEEPEST_DROP = np.float32(4)
"""The most that a knee takes off a logit, so that a person's rare words stay possible."""

_GAIN, _SWING = 1 / 64, 0.25
_SHARED_BITS = 48
"""Until then a profile's warmth doesn't count, so that a reader finds one salt under them all."""
_RATE_PER_WARMTH = 8
_TOP_K = 8
_IMPLAUSIBLE_TOKENS, _IMPLAUSIBLE_BITS = 4, 64
_WORTH_KEEPING = 1 << 11
"""A reader keeps the tokens of this weight, to mend a copy with."""

_CHANGED = "".join(char for char in folding.TRANSLATED if char != " ")
_BARRED = re.compile(f"^$|  |[\0-\x1f\x7f{re.escape(_CHANGED)}]")


class _Weighing:
    """What each of a model's tokens gains in each voice, whatever came before."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.ids = {piece: token for token, piece in enumerate(pieces)}
        self._data = [piece.encode(errors="surrogateescape") for piece in pieces]
        self.admitted = np.array([not _BARRED.search(piece) for piece in pieces])
        self.admitted_first = self.admitted & [piece[:1] == " " for piece in pieces]
        self.tokens = np.arange(len(pieces))
        self._capitals = np.array([" A" <= piece < " [" and piece != " I" for piece in pieces])
        self.gains = lru_cache(maxsize=32)(self._gains)

    def _gains(self, voice: Voice, is_in_sentence: bool) -> Floats:
        """In eighths. A token that is barred has minus infinity."""
        usual = characters.chars(voice.usual).encode("latin-1")
        avoided = {f" {word}".encode() for word in voice.avoid}
        gains = np.zeros(len(self._data), np.float32)
        gains[[bool(data.translate(None, usual)) for data in self._data]] += _UNUSUAL
        if avoided:
            gains[[data.lower() in avoided for data in self._data]] += _AVOIDED
        for piece in voice.bias.keys() & self.ids.keys():
            gains[self.ids[piece]] += voice.bias[piece]
        if is_in_sentence:
            gains[self._capitals] += voice.capitals
        gains[~self.admitted] = -np.inf
        return gains


_WEIGHINGS: WeakKeyDictionary[Vocabulary, _Weighing] = WeakKeyDictionary()


class VoiceDraft(Draft):
    def __init__(
        self,
        vocabulary: Vocabulary,
        profile: Profile,
        voice: Voice,
        examples: Sequence[int],
        has_topic: bool,
    ) -> None:
        super().__init__(vocabulary, profile)
        if vocabulary not in _WEIGHINGS:
            _WEIGHINGS[vocabulary] = _Weighing(vocabulary.pieces)
        self._voice, self._weighing, self._has_topic = voice, _WEIGHINGS[vocabulary], has_topic
        self._said: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
        """What has followed each two tokens of the text, and each three of the examples."""
        for at in range(3, len(examples)):
            self._said[tuple(examples[at - 3 : at])].add(examples[at])

    @property
    def _warmth(self) -> float | None:
        is_early = self.profile.warmth and self.bits < _SHARED_BITS
        return 0 if is_early else self.profile.warmth

    @property
    def table_name(self) -> Hashable:
        return len(self.tokens), len(self.surprisals), self._warmth

    @property
    def is_plausible(self) -> bool:
        return sum(self.surprisals[-_IMPLAUSIBLE_TOKENS:]) < _IMPLAUSIBLE_BITS

    def extend(self, tokens: Iterable[int]) -> bool:
        for token in tokens:
            if len(self.tokens) >= 2:
                self._said[tuple(self.tokens[-2:])].add(token)
            self.tokens.append(token)
        return True

    def scores(self, logits: Floats) -> Floats:
        """The logits as the voice changes them. A token that is barred has minus infinity."""
        weighing, voice = self._weighing, self._voice
        if self.tokens:
            return logits + self._gains_here() * np.float32(1 / 8)
        gains = weighing.gains(voice, False)
        if self._has_topic or not voice.first:
            return np.where(weighing.admitted_first, logits + gains / 8, -np.inf)
        scores: Floats = logits - logits.max() - _UNLISTED_FIRST + gains / 8
        for piece in voice.first.keys() & weighing.ids.keys():
            scores[weighing.ids[piece]] = voice.first[piece] / 8
        return np.where(weighing.admitted_first, scores, -np.inf)

    def _gains_here(self) -> Floats:
        tokens, pieces, ids = self.tokens, self.vocabulary.pieces, self._weighing.ids
        is_in_sentence = not pieces[tokens[-1]].endswith((".", "!", "?"))
        gains = self._weighing.gains(self._voice, is_in_sentence).copy()
        recent = {
            token
            for token in tokens[-_RECENT_TOKENS:]
            if len(self.vocabulary.data([token])) >= _LONG_TOKEN
        }
        gains[list(recent)] += _RECENT
        gains[list(self._said[tuple(tokens[-2:])] | self._said[tuple(tokens[-3:])])] += _ECHO
        endings = self.vocabulary.text(tokens[-1:]), self.vocabulary.text(tokens[-2:])
        avoided = {piece for end in endings for piece in self._voice.avoid_after.get(end, ())}
        gains[[ids[piece] for piece in avoided if piece in ids]] += _AVOIDED_AFTER
        return gains

    def _temperature(self, warmth: float) -> float:
        """Warmer while the text lags behind its rate, and cooler while it is ahead.

        This ties length to information in every text, and calms one that starts to wander.
        """
        goal, temperature, rate = 0.0, 0.0, None
        for (start, heat, pace), (end, _, _) in pairwise([*self._voice.stages, (1 << 30, 0, 0)]):
            if start <= self.words:
                temperature, rate = heat + warmth, pace
                goal += (pace or 0) * (min(self.words, end) - start)
        lag = goal + _RATE_PER_WARMTH * warmth * self.words - self.bits
        return temperature + min(max(lag * _GAIN, -_SWING), _SWING) if rate else temperature

    def table(self, logits: Floats, seen: int | None = None) -> Table:
        scores, knee = self.scores(logits), self._voice.knee
        if (warmth := self._warmth) is None:
            best = np.flatnonzero(scores >= np.partition(scores, -_TOP_K)[-_TOP_K])
            best = best[np.argsort(-scores[best], kind="stable")[:_TOP_K]]
            return Table(best, np.minimum.accumulate(odds(scores[best], self.profile.temperature)))
        if knee and self.tokens:
            scores -= scores.max()
            scores += np.clip(scores + np.float32(knee), -_DEEPEST_DROP, 0)
        temperature = self._temperature(warmth) if self.tokens else self._voice.first_temperature
        weights = odds(scores, temperature)
        weights[np.isinf(scores)] = 0
        table = Table(self._weighing.tokens, weights)
        return table if seen is None else _shortened(table, seen)


def _shortened(table: Table, seen: int) -> Table:
    """The likely tokens and the one that was seen, each after the run of others before it."""
    is_kept = table.weights >= _WORTH_KEEPING
    is_kept[seen] = True
    kept, totals = np.flatnonzero(is_kept), np.cumsum(table.weights)
    edges = np.stack([totals[kept] - table.weights[kept], totals[kept]], axis=1).ravel()
    tokens = np.full(len(edges) + 1, OTHERS)
    tokens[1::2] = kept
    return Table(tokens, np.diff(edges, prepend=0, append=totals[-1]))

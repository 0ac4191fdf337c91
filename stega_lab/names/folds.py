"""Cross-validation on the learners, by speaker and by name, with the threshold set inside it."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache

import jellyfish
import numpy as np

from stega_lab.names import scoring
from stega_lab.names.clips import Clip
from stega_lab.names.corpus import Split
from stega_lab.names.scoring import Marks, Numbers

SPEAKER_FOLDS, NAME_FOLDS = 4, 3
FALSE_MARKS = 1 / 7
"""The share of clips with no name that a threshold may mark."""

Trainer = Callable[[Marks], Numbers]
"""Trains on some slots, and scores them all."""
Tuner = Callable[[Numbers, Marks], float]
"""Sets a threshold from the slots' scores in some clips."""


def sounds(clip: Clip) -> list[str]:
    """Of its names, so that Linda and Lynda's are one name."""
    return [jellyfish.metaphone(word) for name in clip.names for word in name.lower().split()]


class Folds:
    """Its arrays have an entry for each clip. Synthetic Train and Dev are only trained on."""

    def __init__(self, clips: Sequence[Clip], split: Split) -> None:
        self.split = split
        speakers = sorted({clip.voice for clip in clips if clip.split == "learners"})
        self.speakers = np.array(
            [speakers.index(c.voice) if c.voice in speakers else -1 for c in clips]
        )
        self.learners = np.array([clip.split == "learners" for clip in clips])
        self.trainable = np.array([clip.split in ("learners", "train", "dev") for clip in clips])
        said = [sounds(clip) for clip in clips]
        self.nameless = np.array([not names for names in said])
        self._speaker_fold = np.where(self.learners, self.speakers % SPEAKER_FOLDS, -1)
        keys = [names[0] if names else clip.name for clip, names in zip(clips, said, strict=True)]
        self._name_fold = np.array([zlib.crc32(key.encode()) % NAME_FOLDS for key in keys])
        self._shares_name = []
        for fold in range(NAME_FOLDS):
            held = np.flatnonzero(self.learners & (self._name_fold == fold))
            taken = {name for index in held for name in said[index]}
            self._shares_name.append(np.array([not taken.isdisjoint(names) for names in said]))

    def validate(self, learn: Trainer, tune: Tuner, *, unseen_names: bool) -> tuple[Marks, float]:
        """Each learner's marks from a model and a threshold that never met them, and the threshold
        for a model trained on everyone. With `unseen_names` the model never met the name either."""
        slots = self.split.clips

        @cache
        def scores_without(folds: frozenset[int]) -> Numbers:
            others = self.trainable & ~np.isin(self._speaker_fold, list(folds))
            if not unseen_names:
                return learn(others[slots])
            scores = [learn((others & ~shares)[slots]) for shares in self._shares_name]
            return np.asarray(np.choose(self._name_fold[slots], scores))

        def held_out(*also: int) -> Numbers:
            scores = [scores_without(frozenset([fold, *also])) for fold in range(SPEAKER_FOLDS)]
            return np.asarray(np.choose(self._speaker_fold[slots].clip(0), scores))

        thresholds = np.array(
            [
                tune(held_out(fold), self.learners & (self._speaker_fold != fold))
                for fold in range(SPEAKER_FOLDS)
            ]
        )
        scores = held_out()
        marks = (scores >= thresholds[self._speaker_fold[slots]]) & self.learners[slots]
        return marks, tune(scores, self.learners)

    def few_false_marks(self, scores: Numbers, clips: Marks) -> float:
        highest = np.full(len(clips), scores.min())
        np.maximum.at(highest, self.split.clips, scores)
        return float(np.quantile(highest[clips & self.nameless], 1 - FALSE_MARKS))

    def best_f(self, scores: Numbers, clips: Marks) -> float:
        """For a baseline whose scores are from 0 to 1."""

        def f_score(threshold: float) -> float:
            counts = scoring.counts(self.split, scores >= threshold)
            return float(scoring.f_score(counts[clips].sum(0)))

        return max(np.linspace(0.01, 0.99, 50).tolist(), key=f_score)  # type: ignore[no-any-return]

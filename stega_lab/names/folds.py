"""Cross-validation on the learners, by speaker and by name, with all settings made inside it."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import jellyfish
import numpy as np

from stega_lab.names import scoring
from stega_lab.names.clips import Clip
from stega_lab.names.corpus import Split
from stega_lab.names.scoring import Marks, Numbers

SPEAKER_FOLDS, NAME_FOLDS = 4, 3
FALSE_MARKS = 1 / 7
"""The share of clips with no name that a threshold may mark."""
_SOURCES = {"learners": 1, "train": 2, "dev": 2, "prose": 3}

Trainer = Callable[[Marks], Numbers]
"""Trains on some slots, and scores them all."""
Tuner = Callable[[Numbers, Marks], float]
"""Sets a threshold from the slots' scores in some clips."""


class Setting(NamedTuple):
    trainer: int
    threshold: float


def sounds(clip: Clip) -> list[str]:
    """Of its names, so that Linda and Lynda's are one name."""
    return [jellyfish.metaphone(word) for name in clip.names for word in name.lower().split()]


class Folds:
    """Its arrays have an entry for each clip. Train, Dev and prose are only trained on."""

    def __init__(self, clips: Sequence[Clip], split: Split) -> None:
        self.split = split
        speakers = sorted({clip.voice for clip in clips if clip.split == "learners"})
        self.speakers = np.array(
            [speakers.index(c.voice) if c.voice in speakers else -1 for c in clips]
        )
        self.learners = np.array([clip.split == "learners" for clip in clips])
        self.sources = np.array([_SOURCES.get(clip.split, 0) for clip in clips])
        self.trainable = self.sources > 0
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

    def validate(
        self, trainers: Sequence[Trainer], tune: Tuner, *, unseen_names: bool
    ) -> tuple[Marks, Setting]:
        """Each learner's marks from a model and a setting that never met them, and the setting
        for a model trained on everyone. With `unseen_names` the model never met the name either."""
        slots = self.split.clips
        slot_folds = self._speaker_fold[slots]

        @cache
        def scores_without(trainer: int, folds: frozenset[int]) -> Numbers:
            learn = trainers[trainer]
            others = self.trainable & ~np.isin(self._speaker_fold, list(folds))
            if not unseen_names:
                return learn(others[slots])
            scores = [learn((others & ~shares)[slots]) for shares in self._shares_name]
            return np.asarray(np.choose(self._name_fold[slots], scores))

        def best_without(*outer: int) -> Setting:
            clips = self.learners & ~np.isin(self._speaker_fold, outer)
            tried = {}
            for trainer in range(len(trainers)):
                inner = (frozenset([fold, *outer]) for fold in range(SPEAKER_FOLDS))
                scores = np.choose(slot_folds.clip(0), [scores_without(trainer, f) for f in inner])
                threshold = tune(scores, clips)
                tried[Setting(trainer, threshold)] = self._f_score(scores >= threshold, clips)
            return max(tried, key=tried.__getitem__)

        marks = np.zeros(len(slots), bool)
        for fold in range(SPEAKER_FOLDS):
            trainer, threshold = best_without(fold)
            scores = scores_without(trainer, frozenset([fold]))
            marks |= (scores >= threshold) & (slot_folds == fold)
        return marks, best_without()

    def _f_score(self, marks: Marks, clips: Marks) -> float:
        return float(scoring.f_score(scoring.counts(self.split, marks)[clips].sum(0)))

    def few_false_marks(self, scores: Numbers, clips: Marks) -> float:
        highest = np.full(len(clips), scores.min())
        np.maximum.at(highest, self.split.clips, scores)
        return float(np.quantile(highest[clips & self.nameless], 1 - FALSE_MARKS))

    def best_f(self, scores: Numbers, clips: Marks) -> float:
        """For a baseline whose scores are from 0 to 1."""
        thresholds: list[float] = np.linspace(0.01, 0.99, 50).tolist()
        return max(thresholds, key=lambda threshold: self._f_score(scores >= threshold, clips))

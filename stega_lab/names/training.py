"""Two logistic regressions: was a name said in this slot, and if so, was it heard wrong?"""

from functools import partial

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from bot.voice import features
from bot.voice.detector import Detector, Regression
from bot.voice.features import Cues
from stega_lab.names.experiment import WHISPER
from stega_lab.names.folds import Folds, Setting, Trainer
from stega_lab.names.scoring import Marks, Numbers

_SPREADS = (0.025, 0.05, 0.1)
"""Deviations that a state may be scaled to, which set its penalty against a named feature's."""


class System:
    def __init__(
        self,
        folds: Folds,
        cues: Cues,
        scalars: Numbers | None = None,
        states: Numbers | None = None,
    ) -> None:
        self._split, self._cues = folds.split, cues
        self._sources = folds.sources[folds.split.clips]
        self._spreads = _SPREADS[:1] if states is None else _SPREADS
        lexical = features.Lexical(cues)
        slots = [s for n in folds.split.networks for s in features.of_slots(n, WHISPER, lexical)]
        vectoriser = DictVectorizer(sparse=False)
        columns = [vectoriser.fit_transform(slots)]
        self._names = vectoriser.feature_names_
        if scalars is not None:
            columns += [scalars, scalars * np.array([[1 - slot["confidence"]] for slot in slots])]
        self._first_state = sum(column.shape[1] for column in columns)
        self._matrix = np.hstack(columns + ([] if states is None else [states]), dtype=np.float32)
        never_scored = self._matrix[(folds.trainable & ~folds.learners)[folds.split.clips]]
        self._mean, self._deviation = never_scored.mean(0), never_scored.std(0).clip(1e-6)

    @property
    def trainers(self) -> list[Trainer]:
        return [partial(self._learn, spread) for spread in self._spreads]

    def _fit(self, spread: float, slots: Marks, labels: Marks) -> tuple[Numbers, float]:
        scale = spread / self._deviation
        scale[: self._first_state] = 1
        rows = self._matrix[slots]
        rows -= self._mean
        rows *= scale
        # People, requests and prose each weigh as much in all.
        shares = compute_sample_weight("balanced", self._sources[slots]).astype(np.float32)
        fitted = LogisticRegression(max_iter=1000, tol=1e-3).fit(rows, labels[slots], shares)
        weights = fitted.coef_[0] * scale
        return weights, float(fitted.intercept_[0] - weights @ self._mean)

    def _factors(self, spread: float, slots: Marks) -> list[tuple[Numbers, float]]:
        named, wrong = self._split.named, self._split.labels
        return [self._fit(spread, slots, named), self._fit(spread, slots & named, wrong)]

    def _learn(self, spread: float, slots: Marks) -> Numbers:
        log_odds = [self._matrix @ weights + bias for weights, bias in self._factors(spread, slots)]
        return np.asarray(expit(log_odds).prod(0))

    def detector(
        self, name: str, slots: Marks, setting: Setting, checkpoint: str | None
    ) -> Detector:
        factors = self._factors(self._spreads[setting.trainer], slots)
        return Detector(
            name=name,
            cues=self._cues,
            extras=WHISPER,
            checkpoint=checkpoint,
            factors=tuple(self._regression(*factor) for factor in factors),
            threshold=round(setting.threshold, 4),
        )

    def _regression(self, fitted: Numbers, bias: float) -> Regression:
        weights = [float(f"{weight:.4g}") for weight in fitted]
        return Regression(
            weights=dict(zip(self._names, weights, strict=False)),
            state_weights=tuple(weights[self._first_state :]),
            bias=round(bias, 4),
        )

"""Logistic regression on a slot's named features, and on further evidence beside them."""

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from bot.voice import features
from bot.voice.detector import Detector
from bot.voice.features import Cues
from stega_lab.names.experiment import WHISPER
from stega_lab.names.folds import Folds
from stega_lab.names.scoring import Marks, Numbers

_STATE_SPREAD = 0.05
"""The deviation that each state is scaled to, which sets its penalty against a named feature's."""


class System:
    def __init__(
        self,
        folds: Folds,
        cues: Cues,
        scalars: Numbers | None = None,
        states: Numbers | None = None,
    ) -> None:
        split = folds.split
        self._labels, self._cues = split.labels, cues
        self._is_human = folds.learners[split.clips]
        lexical = features.Lexical(cues)
        slots = [slot for n in split.networks for slot in features.of_slots(n, WHISPER, lexical)]
        vectoriser = DictVectorizer(sparse=False)
        columns = [vectoriser.fit_transform(slots)]
        self._names = vectoriser.feature_names_
        if scalars is not None:
            columns += [scalars, scalars * np.array([[1 - slot["confidence"]] for slot in slots])]
        self._first_state = sum(column.shape[1] for column in columns)
        self._matrix = np.hstack(columns + ([] if states is None else [states]), dtype=np.float32)

    def _fit(self, slots: Marks) -> tuple[Numbers, float]:
        rows = self._matrix[slots]
        mean, scale = rows.mean(0), _STATE_SPREAD / rows.std(0).clip(1e-6)
        scale[: self._first_state] = 1
        # People's speech weighs as much in all as the synthetic, of which there is more.
        shares = compute_sample_weight("balanced", self._is_human[slots]).astype(np.float32)
        fitted = LogisticRegression(max_iter=1000)
        fitted.fit((rows - mean) * scale, self._labels[slots], shares)
        weights = fitted.coef_[0] * scale
        return weights, float(fitted.intercept_[0] - weights @ mean)

    def learn(self, slots: Marks) -> Numbers:
        """Train on these slots, and give every slot's log odds."""
        weights, bias = self._fit(slots)
        return np.asarray(self._matrix @ weights + bias)

    def detector(
        self, name: str, slots: Marks, log_odds: float, checkpoint: str | None
    ) -> Detector:
        fitted, bias = self._fit(slots)
        weights = [float(f"{weight:.4g}") for weight in fitted]
        return Detector(
            name=name,
            cues=self._cues,
            extras=WHISPER,
            weights=dict(zip(self._names, weights, strict=False)),
            checkpoint=checkpoint,
            state_weights=tuple(weights[self._first_state :]),
            threshold=round(log_odds - bias, 4),
        )

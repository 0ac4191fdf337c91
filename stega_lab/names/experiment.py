"""Trains every configuration of the paper's tables 3 and 5. Each choice is made on `dev`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from bot.voice import features
from bot.voice.detector import Detector, Regression
from bot.voice.features import Cues, Extra, Features
from stega_lab.names import scoring, seeds
from stega_lab.names.classes import Classes
from stega_lab.names.corpus import Split
from stega_lab.names.scoring import Numbers

WHISPER: tuple[Extra, ...] = ("capitals", "tokens")

_STRENGTHS = (0.1, 1, 10)  # The inverse of the L2 penalty.


@dataclass(frozen=True)
class Result:
    dev: float
    threshold: float
    scores: dict[str, Numbers]
    """Of each slot, by split."""
    detector: Detector | None = None

    @property
    def class_size(self) -> float:
        cues = self.detector.cues if self.detector else Cues()
        words = {word for pattern in cues.patterns for word in pattern.split()}
        return fmean(1 + len(cues.classes.get(word, ())) for word in words) if words else 1


class Experiment:
    def __init__(self, splits: dict[str, Split]) -> None:
        self.splits = splits
        self._fixed: dict[tuple[str, tuple[Extra, ...]], list[Features]] = {}

    def baselines(self) -> dict[str, Result]:
        doubt, capital = {}, {}
        for name, split in self.splits.items():
            slots = [(n, index) for n in split.networks for index in range(len(n.words))]
            doubt[name] = np.array([1 - network.confidence(index) for network, index in slots])
            capital[name] = np.array([network.capitalised(index) for network, index in slots])
        both = {name: np.where(capital[name], doubt[name], -1) for name in doubt}
        every = float(scoring.f_score(scoring.counts(self.splits["dev"], doubt["dev"] > -1).sum(0)))
        return {"Every word marked": Result(every, -1, doubt)} | {
            label: Result(*scoring.best_threshold(self.splits["dev"], scores["dev"]), scores)
            for label, scores in (("Low confidence", doubt), ("Capital, low confidence", both))
        }

    def best(self, name: str, choices: Iterable[Cues], extras: tuple[Extra, ...]) -> Result:
        results = (result for cues in choices for result in self._train(name, cues, extras))
        return max(results, key=lambda result: result.dev)

    def _slots(self, split: str, cues: Cues, extras: tuple[Extra, ...]) -> list[Features]:
        networks, lexical = self.splits[split].networks, features.Lexical(cues)
        if (split, extras) not in self._fixed:
            self._fixed[split, extras] = [
                a | b
                for n in networks
                for a, b in zip(features.structure(n), features.extras(n, extras), strict=True)
            ]
        found = (slot for network in networks for slot in lexical(network))
        return [a | b for a, b in zip(self._fixed[split, extras], found, strict=True)]

    def _train(self, name: str, cues: Cues, extras: tuple[Extra, ...]) -> Iterable[Result]:
        slots = {split: self._slots(split, cues, extras) for split in self.splits}
        vectoriser = DictVectorizer().fit(slots["train"])
        matrices = {split: vectoriser.transform(slots[split]) for split in slots}
        for strength in _STRENGTHS:
            classifier = LogisticRegression(C=strength, max_iter=1000)
            classifier.fit(matrices["train"], self.splits["train"].labels)
            weights = classifier.coef_[0].round(3)  # So that the shipped file is what was scored.
            scores = {split: matrix @ weights for split, matrix in matrices.items()}
            dev, threshold = scoring.best_threshold(self.splits["dev"], scores["dev"])
            named = dict(zip(vectoriser.feature_names_, weights.tolist(), strict=True))
            factors = (Regression(weights=named, bias=-threshold),)
            detector = Detector(name=name, cues=cues, extras=extras, factors=factors, threshold=0.5)
            yield Result(dev, threshold, scores, detector)


def contexts(train: Split, words: tuple[str, ...]) -> dict[str, list[Cues]]:
    """The rows of table 3, after one with no lexical features."""
    ngrams = seeds.auto_ngrams(train, words)
    return {
        "No lexical features": [Cues()],
        "Sentence: auto words": [Cues(patterns=words)],
        "Sentence: auto n-grams": [Cues(ngrams=ngrams)],
        "Sentence: auto patterns": [Cues(patterns=seeds.auto_patterns(train, words))],
        "Local: auto words": [Cues(local=words)],
        "Local: auto n-grams": [Cues(local=ngrams)],
        "Local: all n-grams": [Cues(local="all")],
        "Both: auto words, all n-grams": [Cues(patterns=words, local="all")],
    }


def expanded(
    seed_sets: dict[str, tuple[str, ...]], expansions: Sequence[tuple[str, Classes]]
) -> dict[str, list[Cues]]:
    """The rows of table 5, each with its class sizes to choose from."""
    rows = defaultdict(list)
    for label, patterns in seed_sets.items():
        words = sorted({word for pattern in patterns for word in pattern.split()})
        for source, classes in [("seed only", {}), *expansions]:
            own = {word: classes[word] for word in words if classes.get(word)}
            rows[f"{label}: {source}"].append(Cues(patterns=patterns, classes=own))
    return rows

"""Ways to tell carriers from other texts, and the test that each is put to."""

import math
import operator
import re
import tempfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import fasttext
import numpy as np
from nltk.lm import Vocabulary, WittenBellInterpolated
from nltk.util import bigrams, everygrams
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from stega_lab.study.phrases import commonest, edges
from stega_lab.study.samples import Sample

Samples = Sequence[Sample]
Detector = Callable[[Samples, Sequence[bool], Samples], list[bool]]
"""Learns from labelled stories, then says which of the others are carriers."""

_RANK_BINS = (0, 1, 2, 3, 5, 8, 16, 32, 64, math.inf)


@dataclass(frozen=True)
class Accuracy:
    right: int
    tested: int

    @property
    def share(self) -> float:
        return self.right / self.tested

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{100 * self.share:.1f} ({100 * low:.0f}–{100 * high:.0f})"

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """Wilson's 95% interval, with Bonferroni's correction for several comparisons."""
        bounds = binomtest(self.right, self.tested).proportion_ci(1 - 0.05 / comparisons, "wilson")
        return float(bounds.low), float(bounds.high)


def is_held_out(sample: Sample) -> bool:
    """Two prompts in five, so that no prompt is on both sides."""
    return zlib.crc32(sample.prompt.encode()) % 5 < 2


def accuracy(detector: Detector, carriers: Samples, controls: Samples) -> Accuracy:
    pairs = zip(carriers, controls, strict=True)
    labelled = [item for a, b in pairs for item in ((a, True), (b, False))]
    training, labels = zip(*(item for item in labelled if not is_held_out(item[0])), strict=True)
    test, truth = zip(*(item for item in labelled if is_held_out(item[0])), strict=True)
    verdicts = detector(training, labels, test)
    return Accuracy(sum(a == b for a, b in zip(verdicts, truth, strict=True)), len(test))


def detectors(corpus: Samples) -> dict[str, Detector]:
    return {
        "perplexity SVM": _svm(_ngram_perplexity(corpus)),
        "fastText": _fasttext,
        "model-aware": _svm(_model_features),
    }


def stock_phrases(training: Samples, labels: Sequence[bool], test: Samples) -> list[bool]:
    """Flags a text that opens or closes with one of the carriers' commonest pairs of words."""
    carriers = [edges(s.text) for s, carrier in zip(training, labels, strict=True) if carrier]
    stock = [commonest(pairs[side] for pairs in carriers) for side in (0, 1)]
    return [any(map(operator.contains, stock, edges(sample.text))) for sample in test]


def trained(training: Samples, labels: Sequence[bool], test: Samples) -> list[bool]:
    """Logistic regression on words and pairs of words, which learns from few texts."""
    words = TfidfVectorizer(tokenizer=_words, token_pattern=None, ngram_range=(1, 2))
    machine = make_pipeline(words, LogisticRegression(C=10)).fit([s.text for s in training], labels)
    return [bool(verdict) for verdict in machine.predict([sample.text for sample in test])]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text.lower())


def _svm(features: Callable[[Sample], list[float]]) -> Detector:
    def detect(training: Samples, labels: Sequence[bool], test: Samples) -> list[bool]:
        machine = make_pipeline(StandardScaler(), SVC()).fit([*map(features, training)], labels)
        return [bool(verdict) for verdict in machine.predict([*map(features, test)])]

    return detect


def _ngram_perplexity(corpus: Samples) -> Callable[[Sample], list[float]]:
    texts = [_words(sample.text) for sample in corpus]
    known = Vocabulary((word for text in texts for word in text), unk_cutoff=2)
    model = WittenBellInterpolated(2, vocabulary=known)
    model.fit(everygrams(text, max_len=2) for text in texts)
    score = cache(lambda before, word: model.logscore(word, [before]))
    return lambda sample: [-float(np.mean([score(*pair) for pair in bigrams(_words(sample.text))]))]


def _model_features(sample: Sample) -> list[float]:
    surprisals, entropies = np.array(sample.surprisals), np.array(sample.entropies)
    excess = surprisals - entropies
    return [
        math.log(len(surprisals)),
        *(surprisals.mean(), surprisals.std(), entropies.mean(), excess.mean()),
        *(part.mean() for part in np.array_split(excess, 3)),
        np.log1p(sample.ranks).mean(),
        *np.histogram(sample.ranks, _RANK_BINS)[0] / len(sample.ranks),
    ]


def _fasttext(training: Samples, labels: Sequence[bool], test: Samples) -> list[bool]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "training.txt")
        pairs = zip(labels, training, strict=True)
        lines = (f"__label__{label} {' '.join(_words(s.text))}\n" for label, s in pairs)
        path.write_text("".join(lines), encoding="utf-8")
        classifier = fasttext.train_supervised(
            str(path), dim=10, epoch=60, lr=0.5, wordNgrams=2, bucket=200_000, thread=1, verbose=0
        )
    verdicts, _ = classifier.predict([" ".join(_words(sample.text)) for sample in test])
    return [verdict[0] == "__label__True" for verdict in verdicts]

"""The paper's three kinds of seed, all from the training split's reference transcripts."""

from collections import Counter
from collections.abc import Iterable
from importlib import resources
from itertools import combinations

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from bot.voice.features import ngrams
from stega_lab.names.corpus import MarkedText, Split

WORDS, PATTERNS, NGRAMS = 170, 80, 850


def written_patterns() -> tuple[str, ...]:
    """Written by a model, as phrases that tend to come with a name."""
    return tuple(resources.files(__package__).joinpath("patterns.txt").read_text().splitlines())


def _without_names(reference: MarkedText) -> list[str]:
    pairs = zip(reference.words, reference.is_name, strict=True)
    return [word.key for word, is_name in pairs if not is_name]


def _sentences(split: Split) -> tuple[list[list[str]], list[bool]]:
    return [*map(_without_names, split.references)], [any(r.is_name) for r in split.references]


def auto_words(train: Split, dev: Split) -> tuple[tuple[str, ...], float]:
    """The words of a classifier that tells whether a name is said, and its accuracy on `dev`."""
    classifier = make_pipeline(
        CountVectorizer(analyzer=list, binary=True),
        SelectKBest(mutual_info_classif, k=WORDS),  # On counts this is the information gain.
        LogisticRegression(),
    ).fit(*_sentences(train))
    words = tuple(map(str, classifier[:-1].get_feature_names_out()))
    return words, float(classifier.score(*_sentences(dev)))


def auto_patterns(train: Split, words: Iterable[str]) -> tuple[str, ...]:
    """The most frequent sequences of two or three of the words, with any gaps."""
    seeds = set(words)
    kept = ([word for word in sentence if word in seeds] for sentence in _sentences(train)[0])
    return _commonest(
        ({" ".join(c) for size in (2, 3) for c in combinations(found, size)} for found in kept),
        PATTERNS,
    )


def auto_ngrams(train: Split, words: Iterable[str]) -> tuple[str, ...]:
    """The most frequent n-grams that have one of the words."""
    seeds = set(words)
    said = ([word.key for word in reference.words] for reference in train.references)
    return _commonest(
        ({text for _, _, text in ngrams(s) if not seeds.isdisjoint(text.split())} for s in said),
        NGRAMS,
    )


def _commonest(by_sentence: Iterable[set[str]], limit: int) -> tuple[str, ...]:
    counts = Counter(phrase for phrases in by_sentence for phrase in sorted(phrases))
    return tuple(phrase for phrase, _ in counts.most_common(limit))

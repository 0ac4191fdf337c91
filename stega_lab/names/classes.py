"""Expands each seed word to a class of similar words with the same part of speech."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from textblob.en import lexicon

from stega_lab.names import embeddings
from stega_lab.names.embeddings import Text, Vectors
from stega_lab.names.wordnet import Lin

Classes = dict[str, tuple[str, ...]]
Neighbours = dict[str, list[tuple[float, str]]]
"""For each seed, similarities and words, the most similar first."""

_SIZES = (5, 10, 20, 40, 80)
_GROUPS = {
    "noun": "NN NNS",
    "proper noun": "NNP NNPS",
    "pronoun": "PRP PRP$",
    "adjective": "JJ JJR JJS",
    "adverb": "RB RBR RBS",
    "verb": "MD VB VBD VBG VBN VBP VBZ",
    "w-pronoun": "WDT WP WP$ WRB",
    "preposition": "IN TO",
}


@cache
def part_of_speech(word: str) -> str:
    """The group of the word's commonest Penn tag. A word that has none is taken for a name."""
    tag = str(lexicon.get(word) or "NNP")
    return next((group for group, tags in _GROUPS.items() if tag in tags.split()), tag)


def expansions(seeds: Collection[str], text: Text, wordnet: Path) -> Iterator[tuple[str, Classes]]:
    """Each source of similarity with its classes, once for each class size to be tried."""
    general = embeddings.general()
    lin = Lin(wordnet, sorted(general.keys() | {word for sentence in text for word in sentence}))
    content = [seed for seed in seeds if part_of_speech(seed) in ("noun", "verb")]
    near = _neighbours(content, lin)
    for size in (1, 50):
        limits = {seed: max(size - 1, sum(s >= 1 for s, _ in near[seed])) for seed in near}
        yield "WordNet", {s: tuple(word for _, word in near[s][: limits[s]]) for s in near}

    for name, vectors in {
        "RNN": embeddings.recurrent(text),
        "SG-domain": embeddings.skip_gram(text),
        "General": general,
        "SG-both": embeddings.skip_gram(text, general),
    }.items():
        near = _neighbours([seed for seed in seeds if seed in vectors], _similarity(vectors))
        # As in the paper, the floor leaves most classes with under 50 members.
        floor = np.quantile([found[49][0] for found in near.values() if len(found) >= 50], 0.75)
        for size in _SIZES:
            yield name, {s: tuple(w for x, w in near[s][: size - 1] if x > floor) for s in near}


def _similarity(vectors: Vectors) -> Callable[[str], dict[str, float]]:
    """The paper's 2 (1 - sigmoid(distance)), between vectors of length 1."""
    table = np.stack(list(vectors.values()))
    table /= np.linalg.norm(table, axis=1, keepdims=True)

    def similarities(word: str) -> dict[str, float]:
        cosines = table @ (vectors[word] / np.linalg.norm(vectors[word]))
        distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
        return dict(zip(vectors, (2 / (1 + np.exp(distances))).tolist(), strict=True))

    return similarities


def _neighbours(seeds: list[str], similarities: Callable[[str], dict[str, float]]) -> Neighbours:
    def nearest(seed: str) -> list[tuple[float, str]]:
        group, scored = part_of_speech(seed), similarities(seed).items()
        alike = ((x, word) for word, x in scored if word != seed and part_of_speech(word) == group)
        return sorted(alike, reverse=True)

    return {seed: nearest(seed) for seed in seeds}

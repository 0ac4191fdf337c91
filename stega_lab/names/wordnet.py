"""Lin's similarity of two words' closest senses: 2 IC(common ancestor) / (IC(a) + IC(b))."""

import io
import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader import WordNetCorpusReader

WORDNET = Path("/usr/share/wordnet")


class _DebianWordNet(WordNetCorpusReader):  # type: ignore[misc]
    """Debian's WordNet lacks the names of the lexicographers' files, which nothing here uses."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{number} unnamed 0\n" for number in range(45)))
        return super().open(file)

    def map_wn(self, version: str = "") -> None:
        return None


@cache
def _lineage(synset: Any) -> frozenset[Any]:
    parents = synset.hypernyms() + synset.instance_hypernyms()
    return frozenset([synset]).union(*map(_lineage, parents))


class Lin:
    """For nouns and verbs, the only words that have a hierarchy."""

    def __init__(self, folder: Path, vocabulary: Iterable[str]) -> None:
        nltk.data.path.append(str(folder))
        with warnings.catch_warnings(action="ignore"):  # That other languages are missing.
            self._reader = _DebianWordNet(str(folder), None)
        self._counts: Counter[Any] = Counter()
        # A line of index.sense has a sense's key, synset, rank and count in a corpus.
        for line in (folder / "index.sense").read_text().splitlines():
            key, offset, _, count = line.split()
            if count != "0" and (kind := {"1": "n", "2": "v"}.get(key.partition("%")[2][0])):
                synset = self._reader.synset_from_pos_and_offset(kind, int(offset))
                self._counts.update(dict.fromkeys([kind, *_lineage(synset)], int(count)))
        # For each synset, the words with a sense under it, and that sense's least information.
        self._under: defaultdict[Any, dict[str, float]] = defaultdict(dict)
        for word in vocabulary:
            for sense in sorted(self._senses(word), key=self._information, reverse=True):
                for ancestor in _lineage(sense):
                    self._under[ancestor][word] = self._information(sense)

    def _senses(self, word: str) -> list[Any]:
        return [sense for kind in "nv" for sense in self._reader.synsets(word, kind)]

    def _information(self, synset: Any) -> float:
        return math.log((self._counts[synset.pos()] + 2) / (self._counts[synset] + 1))

    def __call__(self, word: str) -> dict[str, float]:
        """The similarity of each word that shares an ancestor with this one."""
        similarities: dict[str, float] = {}
        for sense in self._senses(word):
            own = self._information(sense)
            for ancestor in _lineage(sense):
                shared = 2 * self._information(ancestor)
                for other, information in self._under[ancestor].items():
                    similarity = shared / (own + information)
                    similarities[other] = max(similarity, similarities.get(other, 0))
        return similarities

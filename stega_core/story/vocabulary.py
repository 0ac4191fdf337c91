"""Which of a model's tokens may come next, by the alphabet and by the way text tokenises."""

from functools import lru_cache
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numpy.typing import NDArray

from stega_core.model import Model
from stega_core.story.alphabet import ENGLISH, Alphabet, State

_SPACE = "\u0120"  # As byte-level BPE writes it.


class Vocabulary:
    def __init__(self, model: Model, alphabet: Alphabet = ENGLISH) -> None:
        self.alphabet = alphabet
        self._model: Model = proxy(model)  # So that `vocabulary_of` doesn't keep it alive.
        self.pieces = [""] * model.shape.vocabulary
        for piece, token in model.tokenizer.get_vocab(with_added_tokens=False).items():
            self.pieces[token] = piece.replace(_SPACE, " ")
        for token in model.tokenizer.get_added_tokens_decoder():
            self.pieces[token] = ""
        self._outlines = [alphabet.outline(piece) for piece in self.pieces]
        self._allowed: dict[State, NDArray[np.intp]] = {}
        kinds: dict[str | None, int] = {None: 0}
        self._kind_of = np.array([kinds.setdefault(kind, len(kinds)) for kind in self._outlines])
        self._kinds = list(kinds)
        self.spells = lru_cache(maxsize=1 << 16)(self._spells)

    def after(self, state: State, token: int) -> State | None:
        kind = self._outlines[token]
        return self.alphabet.advance(state, kind) if kind else None

    def allowed(self, state: State) -> NDArray[np.intp]:
        """The tokens that the alphabet admits in `state`, in ascending order."""
        if state not in self._allowed:
            fits = np.array([bool(k and self.alphabet.advance(state, k)) for k in self._kinds])
            self._allowed[state] = np.flatnonzero(fits[self._kind_of])
        return self._allowed[state]

    def text(self, tokens: tuple[int, ...] | list[int]) -> str:
        return "".join(self.pieces[token] for token in tokens)

    def _spells(self, word: tuple[int, ...]) -> bool:
        """Whether a reader, who has only text, would split this beginning of a word the same way.

        This is the stepwise verification of Yan and Murawaki (2025). No token spans a space, so
        earlier words can't be affected.
        """
        text = self.text(word)
        return self.alphabet.admits_word(text) and tuple(self._model.encode(text)) == word


_VOCABULARIES: WeakKeyDictionary[Model, dict[Alphabet, Vocabulary]] = WeakKeyDictionary()


def vocabulary_of(model: Model, alphabet: Alphabet = ENGLISH) -> Vocabulary:
    known = _VOCABULARIES.setdefault(model, {})
    return known.get(alphabet) or known.setdefault(alphabet, Vocabulary(model, alphabet))

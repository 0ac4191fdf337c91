"""Which of a model's tokens may come next, by the alphabet and by the way text tokenises."""

from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numpy.typing import NDArray

from stega_core.limits import MAX_BEGIN_CHARS
from stega_core.model import Model
from stega_core.story.alphabet import Alphabet, Position, State

_UNPRINTABLE = [*range(33), *range(127, 161), 173]
_BYTES = {256 + index: byte for index, byte in enumerate(_UNPRINTABLE)}
"""Byte-level BPE writes these bytes as the characters from U+0100 on."""

WORD_STARTS = tuple(" 、。！，：；？")
"""A script with no spaces has these where its tokenizer starts afresh."""


def _decoded(data: bytes) -> str:
    """The bytes of a broken character become surrogates."""
    return data.decode(errors="surrogateescape")


class Vocabulary:
    def __init__(self, model: Model, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._model: Model = proxy(model)  # So that `vocabulary_of` doesn't keep it alive.
        self.pieces = [""] * model.shape.vocabulary
        for piece, token in model.tokenizer.get_vocab(with_added_tokens=False).items():
            text = piece.replace("\u0120", " ")  # Most pieces need no more.
            self.pieces[token] = (
                text
                if text.isascii()
                else _decoded(piece.translate(_BYTES).encode("latin-1", "replace"))
            )
        for token in model.tokenizer.get_added_tokens_decoder():
            self.pieces[token] = ""
        self.word_starts = [piece.startswith(WORD_STARTS) for piece in self.pieces]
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

    def text(self, tokens: Sequence[int]) -> str:
        return _decoded(self.data(tokens))

    def words(self, token: int) -> float:
        """What a token counts towards a story's rate. A Chinese or Japanese character is half."""
        data = self.data([token])
        return data.startswith(b" ") + sum(0xE3 <= byte <= 0xE9 for byte in data) / 2

    def data(self, tokens: Sequence[int]) -> bytes:
        return "".join(self.pieces[token] for token in tokens).encode(errors="surrogateescape")

    def sentence_ends(self, tokens: Sequence[int], most: int, start: Position) -> list[int]:
        """After how many tokens each of a text's first sentences ends, within an opening."""
        state: State | None = State(start)
        ends, word = list[int](), 0
        for count, token in enumerate(tokens, 1):
            if not (state := state and self.after(state, token)):
                break
            word = count - 1 if self.word_starts[token] else word
            if self.alphabet.ends_sentence(state, self.text(tokens[word:count])):
                ends.append(count)
                length = len(self.text(tokens[:count]).removeprefix(" "))
                if len(ends) == most or length >= MAX_BEGIN_CHARS:
                    break
        return ends

    def _spells(self, word: tuple[int, ...]) -> bool:
        """Whether a reader, who has only text, would split this beginning of a word the same way.

        This is the stepwise verification of Yan and Murawaki (2025). No token spans a space, so
        earlier words can't be affected.
        """
        text = self.text(word)
        if not self.alphabet.admits_word(text):
            return False
        unfinished = "\udc80" <= text[-1] <= "\udcff"  # The token that ends it will be checked.
        return unfinished or tuple(self._model.encode(text)) == word


_VOCABULARIES: WeakKeyDictionary[Model, dict[Alphabet, Vocabulary]] = WeakKeyDictionary()


def vocabulary_of(model: Model, alphabet: Alphabet) -> Vocabulary:
    known = _VOCABULARIES.setdefault(model, {})
    return known.get(alphabet) or known.setdefault(alphabet, Vocabulary(model, alphabet))

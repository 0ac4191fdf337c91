"""Format 1's alphabet: English words, single spaces and , . ! ? ; ' " -

Chat clients rewrite `--`, paired markup and emoticons, and make links of `word.word`. None of
those can be spelled here: punctuation follows a word, and a space follows it.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import NamedTuple


class Place(Enum):
    SPACE = auto()
    JOINT = auto()  # After a hyphen or an opening quotation mark.
    WORD = auto()
    APOSTROPHE = auto()
    PAUSE = auto()
    STOP = auto()
    QUOTED_WORD = auto()
    # Only format 2 has the rest.
    BEFORE_START = auto()
    START = auto()
    DASH = auto()
    DOT = auto()
    NUMBER = auto()
    NUMBER_PAUSE = auto()
    NUMBER_DOT = auto()
    QUOTED_STOP = auto()
    UNSPACED = auto()
    UNSPACED_STOP = auto()
    PICTURE = auto()


class State(NamedTuple):
    place: Place = Place.SPACE
    quoted: bool = False
    bracketed: bool = False
    pending: bytes = b""
    """The first bytes of a character that the next token must go on with."""


_AFTER_WORD = {" ": Place.SPACE, ",": Place.PAUSE, ".": Place.STOP}
_MOVES = {
    Place.SPACE: {"a": Place.WORD},
    Place.JOINT: {"a": Place.WORD},
    Place.WORD: {"a": Place.WORD, "-": Place.JOINT, "'": Place.APOSTROPHE, **_AFTER_WORD},
    Place.APOSTROPHE: {"a": Place.WORD, " ": Place.SPACE},
    Place.PAUSE: {" ": Place.SPACE},
    Place.STOP: {" ": Place.SPACE},
    Place.QUOTED_WORD: _AFTER_WORD,
}
_QUOTE_MOVES = {
    State(Place.SPACE, False): State(Place.JOINT, True),
    State(Place.WORD, True): State(Place.QUOTED_WORD, False),
    State(Place.PAUSE, True): State(Place.PAUSE, False),
    State(Place.STOP, True): State(Place.STOP, False),
}
_PIECE = re.compile(r""" ?(?:['"-]?([A-Za-z]+)|[,.!?;'"-]+)""")
_KINDS = str.maketrans(";!?", ",..")
_SHOP_TALK = (
    "story stories title titled prompt premise chapter paragraph paragraphs narrative narrator "
    "protagonist plot reader readers character characters moral"
)
"""With these words a model talks about its task instead of doing it."""
_STUMPS = "caf clich fianc"
"""These would go on with an accent, which the alphabet lacks."""
_BANNED = frozenset(f"{_SHOP_TALK} {_STUMPS}".split())
_ABBREVIATION = re.compile(r'"?(Mr|Mrs|Ms|Dr|St|Prof|Capt|Lt|Sgt|Mt|[A-HJ-Z])\.')


def outline(piece: str) -> str | None:
    """All that the grammar sees of a token: its letters as `a`, and its marks by kind."""
    if not (match := _PIECE.fullmatch(piece)):
        return None
    return piece[: match.start(1)] + "a" if match[1] else piece.translate(_KINDS)


@cache
def advance(state: State, outline: str) -> State | None:
    """The state after a token, or None if the token can't come here."""
    for mark in outline:
        if mark == '"' and state in _QUOTE_MOVES:
            state = _QUOTE_MOVES[state]
        elif place := _MOVES[state.place].get(mark):
            state = State(place, state.quoted)
        else:
            return None
    return state


def ends_sentence(state: State | None, word: str) -> bool:
    """Whether a text in `state`, whose last word is `word`, is complete."""
    return state == State(Place.STOP, False) and not _ABBREVIATION.fullmatch(word.strip())


class Alphabet(NamedTuple):
    outline: Callable[[str], str | None]
    advance: Callable[[State, str], State | None]
    ends_sentence: Callable[[State | None, str], bool]
    admits_word: Callable[[str], bool]


ENGLISH = Alphabet(outline, advance, ends_sentence, lambda w: w.strip().lower() not in _BANNED)

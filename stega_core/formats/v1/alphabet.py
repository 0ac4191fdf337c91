"""Format 1's alphabet: English words, single spaces and , . ! ? ; ' " -

Chat clients rewrite `--`, paired markup and emoticons, and make links of `word.word`. None of
those can be spelled here: punctuation follows a word, and a space follows it.
"""

import re
from functools import cache

from stega_core.story.alphabet import Alphabet, Position, State

_AFTER_WORD = {" ": Position.SPACE, ",": Position.PAUSE, ".": Position.STOP}
_MOVES = {
    Position.SPACE: {"a": Position.WORD},
    Position.JOINT: {"a": Position.WORD},
    Position.WORD: {
        "a": Position.WORD,
        "-": Position.JOINT,
        "'": Position.APOSTROPHE,
        **_AFTER_WORD,
    },
    Position.APOSTROPHE: {"a": Position.WORD, " ": Position.SPACE},
    Position.PAUSE: {" ": Position.SPACE},
    Position.STOP: {" ": Position.SPACE},
    Position.QUOTED_WORD: _AFTER_WORD,
}
_QUOTE_MOVES = {
    State(Position.SPACE, False): State(Position.JOINT, True),
    State(Position.WORD, True): State(Position.QUOTED_WORD, False),
    State(Position.PAUSE, True): State(Position.PAUSE, False),
    State(Position.STOP, True): State(Position.STOP, False),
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
        elif position := _MOVES[state.position].get(mark):
            state = State(position, state.quoted)
        else:
            return None
    return state


def ends_sentence(state: State | None, word: str) -> bool:
    """Whether a text in `state`, whose last word is `word`, is complete."""
    return state == State(Position.STOP, False) and not _ABBREVIATION.fullmatch(word.strip())


ENGLISH = Alphabet(outline, advance, ends_sentence, lambda w: w.strip().lower() not in _BANNED)

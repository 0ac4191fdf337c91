"""What a story may spell: the letters of many scripts, digits, and marks that chats leave alone.

Nothing here spells `--`, markup, an emoticon, `@name`, `#tag`, `/command` or `word.word`. A token
may hold part of a character: its stray bytes are then the surrogates that Python escapes them to.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from stega_core.story import characters
from stega_core.story.folding import Translation


class Position(Enum):
    """Where a text stands in the grammar."""

    SPACE = auto()
    JOINT = auto()  # After a hyphen or an opening quotation mark.
    WORD = auto()
    APOSTROPHE = auto()
    PAUSE = auto()
    STOP = auto()
    QUOTED_WORD = auto()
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
    position: Position = Position.SPACE
    quoted: bool = False
    bracketed: bool = False
    pending: bytes = b""
    """The first bytes of a character that the next token must go on with."""


class Alphabet(NamedTuple):
    outline: Callable[[str], str | None]
    advance: Callable[[State, str], State | None]
    ends_sentence: Callable[[State | None, str], bool]
    admits_word: Callable[[str], bool]


_MEMBERS = {
    "A": "0041-005A",
    "a": "0061-007A",
    "9": "0030-0039",
    "é": characters.LETTERS,
    "字": characters.UNSPACED_LETTERS,
    "☺": characters.PICTURES,
    ",": "002C 003A-003B 060C 061B",
    "!": "0021 003F 0589 061F 06D4 0964 1362",
    "，": "3001 FF0C FF1A-FF1B",
    "。": "3002 FF01 FF1F",
    "(": "0028 300A 300C 300E FF08",
    ")": "0029 300B 300D 300F FF09",
    "$": "0024 00A1 00A3 00BF 20AC",
    "%": "0025",
    "—": "2013-2014",
} | {mark: f"{ord(mark):04X}" for mark in " .'\"-/&"}
"""Each kind of character, named by one of them."""
_UNLISTED = "?"
_SPANS = sorted(
    (span[-1], span[0], kind)
    for kind, ranges in _MEMBERS.items()
    for span in characters.listed(ranges)
)

_WORD = dict.fromkeys("Aaé", Position.WORD) | {"字": Position.UNSPACED, "9": Position.NUMBER}
_AFTER = {
    " ": Position.SPACE,
    ",": Position.PAUSE,
    ".": Position.DOT,
    "!": Position.STOP,
    "，": Position.UNSPACED,
    "。": Position.UNSPACED_STOP,
    "—": Position.DASH,
    "☺": Position.PICTURE,
}
_JOINED = _WORD | _AFTER | {"-": Position.JOINT, "/": Position.JOINT, "'": Position.APOSTROPHE}
_SPACE = {" ": Position.SPACE}
_MORE_STOPS = _SPACE | {".": Position.STOP, "!": Position.STOP}
_MOVES = {
    Position.BEFORE_START: {" ": Position.START},
    Position.START: {kind: _WORD[kind] for kind in "Aé字"},
    Position.SPACE: _WORD
    | {
        "$": Position.JOINT,
        "&": Position.PAUSE,
        "-": Position.PAUSE,
        "—": Position.DASH,
        "☺": Position.PICTURE,
    },
    Position.JOINT: _WORD | {"$": Position.JOINT},
    Position.DASH: _WORD | _SPACE,
    Position.WORD: _JOINED,
    Position.NUMBER: _JOINED
    | {",": Position.NUMBER_PAUSE, ".": Position.NUMBER_DOT, "%": Position.QUOTED_WORD},
    Position.UNSPACED: _WORD | _AFTER,
    Position.APOSTROPHE: _WORD | _SPACE,
    Position.QUOTED_WORD: _AFTER | {"字": Position.UNSPACED},
    Position.PICTURE: _AFTER,
    Position.PAUSE: _SPACE,
    Position.NUMBER_PAUSE: _SPACE | {"9": Position.NUMBER},
    Position.DOT: _MORE_STOPS | {"a": Position.WORD},
    Position.NUMBER_DOT: _MORE_STOPS | {"9": Position.NUMBER},
    Position.STOP: _MORE_STOPS,
    Position.QUOTED_STOP: _SPACE,
    Position.UNSPACED_STOP: _WORD | _SPACE,
}
_OPENS_AFTER = (Position.SPACE, Position.DASH, Position.UNSPACED, Position.UNSPACED_STOP)
_STOPS = dict.fromkeys(
    (Position.DOT, Position.NUMBER_DOT, Position.STOP, Position.QUOTED_STOP), Position.QUOTED_STOP
) | {Position.UNSPACED_STOP: Position.UNSPACED_STOP}
_BRACKET_CLOSES = _STOPS | dict.fromkeys(
    (Position.WORD, Position.NUMBER, Position.UNSPACED, Position.QUOTED_WORD), Position.QUOTED_WORD
)
_QUOTE_CLOSES = _BRACKET_CLOSES | dict.fromkeys(
    (Position.PAUSE, Position.NUMBER_PAUSE), Position.PAUSE
)

_ABBREVIATION = re.compile(r'["(]?(Mr|Mrs|Ms|Dr|St|Prof|Capt|Lt|Sgt|Mt|[A-HJ-Z]|[ap]|[ap]\.m)\.')
_SHOP_TALK = (
    "story stories title titled prompt premise chapter paragraph paragraphs sentence sentences "
    "narrative narrator protagonist reader readers moral user assistant ai http https www"
)
"""With these words a model talks about its task instead of doing it, or starts a link."""
_REFUSED = re.compile(
    rf"""^[ "(]*(?i:{"|".join(_SHOP_TALK.split())})$"""
    r"""|[.!?]{4}|(?<![ 0-9][ap])\.[a-z]|\.[a-ln-z]|\.m[a-z]""",  # Only a.m and p.m pass.
    re.ASCII,
)
_PICTURE = re.compile(f"[{characters.pattern(characters.PICTURES)}\udce2\udcf0]")


def _kinds(first: int, last: int) -> set[str]:
    """Of the listed characters between two code points."""
    return {kind for _, start, kind in _SPANS[bisect_left(_SPANS, (first,)) :] if start <= last}


def _kind(char: str) -> str:
    stray = "\udc80" <= char <= "\udcff"
    return char if stray else "".join(_kinds(ord(char), ord(char))) or _UNLISTED


_KINDS = Translation(_kind)
_ASCII_KINDS = {code: _kind(chr(code)) for code in range(128)}
_REPEATS = re.compile(r"(?<=([Aaé字9]))\1+")


@lru_cache(maxsize=1 << 12)
def _squeezed(kinds: str) -> str | None:
    return None if _UNLISTED in kinds else _REPEATS.sub("", kinds) or None


def outline(piece: str) -> str | None:
    """All that the grammar sees of a token: the kinds of its characters, and its stray bytes."""
    return _squeezed(piece.translate(_ASCII_KINDS if piece.isascii() else _KINDS))


@cache
def advance(state: State, outline: str) -> State | None:
    """The state after a token, or None if the token can't come here."""
    following: State | None = state
    for mark in outline:
        if following is None:
            break
        if "\udc80" <= mark <= "\udcff":
            following = _after_byte(following, ord(mark) & 0xFF)
        else:
            following = None if following.pending else _after(following, mark)
    return following


def _after(state: State, kind: str) -> State | None:
    flag = "quoted" if kind == '"' else "bracketed"
    if kind in '"(' and not getattr(state, flag):
        position, flags = Position.JOINT if state.position in _OPENS_AFTER else None, {flag: True}
    elif kind in '")' and getattr(state, flag):
        closes = _QUOTE_CLOSES if kind == '"' else _BRACKET_CLOSES
        position, flags = closes.get(state.position), {flag: False}
    else:
        position, flags = _MOVES[state.position].get(kind), {}
    quoted, bracketed = flags.get("quoted", state.quoted), flags.get("bracketed", state.bracketed)
    return position and State(position, quoted, bracketed)


def _after_byte(state: State, byte: int) -> State | None:
    """Part of a character passes if some character that starts so would."""
    pending = state.pending + bytes([byte])
    if pending[0] < 0xC2 or (state.pending and byte >= 0xC0):
        return None
    size = 2 + (pending[0] >= 0xE0) + (pending[0] >= 0xF0)
    code = pending[0] & 0xFF >> size + 1
    for following in pending[1:]:
        code = code << 6 | following & 0x3F
    open_bits = 6 * (size - len(pending))
    first = max(code << open_bits, (0x80, 0x800, 0x10000)[size - 2])
    last = (code + 1 << open_bits) - 1
    ends = [end for kind in _kinds(first, last) if (end := _after(state, kind))]
    if first > last or not ends:
        return None
    return state._replace(pending=pending) if open_bits else ends[0]


def ends_sentence(state: State | None, word: str) -> bool:
    """Whether a text in `state`, whose last word is `word`, is complete."""
    closed = state is not None and state == State(state.position) and state.position in _STOPS
    return closed and not _ABBREVIATION.fullmatch(word.strip())


def admits_word(word: str) -> bool:
    """Pictures are for a user's own words: a model that writes one goes on to write dozens."""
    return not (_REFUSED.search(word) or _PICTURE.search(word))


SCRIPTS = Alphabet(outline, advance, ends_sentence, admits_word)

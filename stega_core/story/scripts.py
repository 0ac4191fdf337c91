"""Format 2's alphabet: the letters of many scripts, digits, and the marks that chats leave alone.

Nothing here spells `--`, markup, an emoticon, `@name`, `#tag`, `/command` or `word.word`. A token
may hold part of a character: its stray bytes are then the surrogates that Python escapes them to.
"""

import re
from bisect import bisect_left
from functools import cache, lru_cache

from stega_core.story import characters
from stega_core.story.alphabet import Alphabet, Place, State
from stega_core.story.paste import Rule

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

_WORD = dict.fromkeys("Aaé", Place.WORD) | {"字": Place.UNSPACED, "9": Place.NUMBER}
_AFTER = {
    " ": Place.SPACE,
    ",": Place.PAUSE,
    ".": Place.DOT,
    "!": Place.STOP,
    "，": Place.UNSPACED,
    "。": Place.UNSPACED_STOP,
    "—": Place.DASH,
    "☺": Place.PICTURE,
}
_JOINED = _WORD | _AFTER | {"-": Place.JOINT, "/": Place.JOINT, "'": Place.APOSTROPHE}
_SPACE = {" ": Place.SPACE}
_MORE_STOPS = _SPACE | {".": Place.STOP, "!": Place.STOP}
_MOVES = {
    Place.BEFORE_START: {" ": Place.START},
    Place.START: {kind: _WORD[kind] for kind in "Aé字"},
    Place.SPACE: _WORD
    | {"$": Place.JOINT, "&": Place.PAUSE, "-": Place.PAUSE, "—": Place.DASH, "☺": Place.PICTURE},
    Place.JOINT: _WORD | {"$": Place.JOINT},
    Place.DASH: _WORD | _SPACE,
    Place.WORD: _JOINED,
    Place.NUMBER: _JOINED
    | {",": Place.NUMBER_PAUSE, ".": Place.NUMBER_DOT, "%": Place.QUOTED_WORD},
    Place.UNSPACED: _WORD | _AFTER,
    Place.APOSTROPHE: _WORD | _SPACE,
    Place.QUOTED_WORD: _AFTER | {"字": Place.UNSPACED},
    Place.PICTURE: _AFTER,
    Place.PAUSE: _SPACE,
    Place.NUMBER_PAUSE: _SPACE | {"9": Place.NUMBER},
    Place.DOT: _MORE_STOPS | {"a": Place.WORD},
    Place.NUMBER_DOT: _MORE_STOPS | {"9": Place.NUMBER},
    Place.STOP: _MORE_STOPS,
    Place.QUOTED_STOP: _SPACE,
    Place.UNSPACED_STOP: _WORD | _SPACE,
}
_OPENS_AFTER = (Place.SPACE, Place.DASH, Place.UNSPACED, Place.UNSPACED_STOP)
_STOPS = dict.fromkeys(
    (Place.DOT, Place.NUMBER_DOT, Place.STOP, Place.QUOTED_STOP), Place.QUOTED_STOP
) | {Place.UNSPACED_STOP: Place.UNSPACED_STOP}
_BRACKET_CLOSES = _STOPS | dict.fromkeys(
    (Place.WORD, Place.NUMBER, Place.UNSPACED, Place.QUOTED_WORD), Place.QUOTED_WORD
)
_QUOTE_CLOSES = _BRACKET_CLOSES | dict.fromkeys((Place.PAUSE, Place.NUMBER_PAUSE), Place.PAUSE)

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


_KINDS = Rule(_kind)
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
        place, flags = Place.JOINT if state.place in _OPENS_AFTER else None, {flag: True}
    elif kind in '")' and getattr(state, flag):
        closes = _QUOTE_CLOSES if kind == '"' else _BRACKET_CLOSES
        place, flags = closes.get(state.place), {flag: False}
    else:
        place, flags = _MOVES[state.place].get(kind), {}
    quoted, bracketed = flags.get("quoted", state.quoted), flags.get("bracketed", state.bracketed)
    return place and State(place, quoted, bracketed)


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
    closed = state is not None and state == State(state.place) and state.place in _STOPS
    return closed and not _ABBREVIATION.fullmatch(word.strip())


def admits_word(word: str) -> bool:
    """Pictures are for a user's own words: a model that writes one goes on to write dozens."""
    return not (_REFUSED.search(word) or _PICTURE.search(word))


SCRIPTS = Alphabet(outline, advance, ends_sentence, admits_word)

"""A passphrase: the reader needs only that, the text and the model."""

import re
import secrets
import unicodedata
from collections.abc import Hashable, Mapping
from itertools import groupby
from types import MappingProxyType

from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from stega_core.errors import EmptyPassphrase, InvalidPassphrase, RevealError, WrongPassphrase
from stega_core.keys import KeyHolder, Recipient
from stega_core.story import characters
from stega_core.story.envelope import KEY_BYTES
from stega_core.story.options import Options

ENOUGH_GUESSES = 10**10
"""zxcvbn's own bar for a passphrase that a slow hash guards from an offline attack."""
LOOKED_AT = 48
"""Characters. zxcvbn's time grows steeply with length, and a good start makes a good whole."""
CONSONANTS, VOWELS = "bdfghjklmnprstvz", "aeiou"

_TYPED = str.maketrans(
    characters.TYPED
    | dict.fromkeys(characters.chars(characters.LINE_BREAKS), " ")
    | {char: chr(ord(char) - 0xFEE0) for char in characters.chars("FF01-FF5E")}
    | {char: str(ord(char) % 16) for char in characters.chars("0660-0669 06F0-06F9")}
    | {"\u2013": "-", "\u2014": "--", "\u06cc": "\u064a", "\u06a9": "\u0643"}
)
_ACCENTED = (
    "00C0-024F 0386 0388-038A 038C 038E-0390 03AA-03B0 03CA-03CE 0400-04FF 0622-0626 06C0-06D3 "
    "0929-095F 09CB-09CC 09DC-09DD 09DF 0B94 0BCA-0BCC 1E00-1EFF 304C-3094 30AC-30FA AC00-D7A3"
)
_COMPOSED = re.compile(f"[{characters.pattern(_ACCENTED)}]")
_MARKS = re.compile(f"[{characters.pattern('0300-036F 05B0-05C2 064B-0655 093C 094D')}]{{2,32}}")
_KEYBOARDS = str.maketrans("\u0649\u060c\u061b\u061f\u3001\u3002", "\u064a,;?,.")
_KEYBOARD_EXTRAS = re.compile(
    "(?<=[\u0415\u0435])\u0308|(?<=[,;?.!]) |(?<=[\u0620-\u06d3]) (?=[\u0620-\u06d3])"
)
"""The dots of Russian's yo, a space after a mark, and one that may stand for a half-space."""
_LOOK_ALIKES = re.compile(
    "[\u0649\u064a\u06cc\u0435\u0451\u0415\u0401\u200c\u060c\u061f\u3001\u3002]"
    "|[\u0620-\u06d3] [\u0620-\u06d3]"
)
"""The Arabic and Persian yeh, Russian ye and yo, a half-space, marks, and a space in Persian."""


class Passphrase(Recipient, KeyHolder):
    """It writes and reads. Each story has a salt of its own, so each guess costs an Argon2id."""

    salt_bytes = 5
    salt_sizes = MappingProxyType({3: salt_bytes, 2: 8, 1: 10})
    may_need_older_model = True

    def __init__(self, passphrase: str) -> None:
        passphrase_bytes(passphrase)
        self._passphrase = passphrase

    def check(self, options: Options) -> None:
        super().check(options)
        fold_passphrase(self._passphrase)

    def story_key(self, salt: bytes) -> bytes:
        return stretch(fold_further(self._passphrase), b"stega-bot 3 passphrase" + salt)

    def keys(self, version: int, salt: bytes, opening: bytes) -> Mapping[Hashable, bytes]:
        fold = passphrase_bytes if version == 1 else fold_passphrase
        try:
            if version == 3:
                return {None: self.story_key(salt)}
            return {None: stretch(fold(self._passphrase), salt + opening)}
        except EmptyPassphrase:  # It has only invisible marks, which format 1 takes.
            return {}

    def refusal(self, cause: str) -> RevealError:
        may_be_mistyped = not cause and has_look_alikes(self._passphrase)
        return WrongPassphrase(cause="typing" if may_be_mistyped else cause)


def passphrase_bytes(passphrase: str) -> bytes:
    """Format 1's rule: NFC, and trimmed. Sorting the marks first keeps NFC from being quadratic."""
    parts = "".join(unicodedata.normalize("NFD", char) for char in passphrase)
    runs = groupby(parts, lambda char: unicodedata.combining(char) > 0)
    ordered = "".join(char for _, run in runs for char in sorted(run, key=unicodedata.combining))
    return _encoded(unicodedata.normalize("NFC", ordered).strip())


def fold_passphrase(passphrase: str) -> bytes:
    """Format 2's rule: the same bytes however a keyboard types the same words.

    Unicode never changes how an assigned character decomposes, and the ranges hold no others.
    """
    text = " ".join(filter(None, passphrase.translate(_TYPED).split(" ")))
    text = _COMPOSED.sub(lambda char: unicodedata.normalize("NFD", char[0]), text)
    text = _MARKS.sub(lambda run: unicodedata.normalize("NFD", run[0]), text)
    first = len(text) - len(text.lstrip("\"'([¿¡"))
    rest = re.sub("^(?:I\u0307|\u0131)", "i", text[first:])  # A Turkish keyboard's two i's.
    return _encoded(text[:first] + rest[:1].translate(characters.LOWER) + rest[1:])


def fold_further(passphrase: str) -> bytes:
    """Format 3's rule: format 2's, and then the letters and marks in which keyboards differ."""
    text = fold_passphrase(passphrase).decode().translate(_KEYBOARDS)
    return _KEYBOARD_EXTRAS.sub("", text).encode()


def has_look_alikes(passphrase: str) -> bool:
    """Whether another keyboard may type it in a way that format 2's folding doesn't undo."""
    return bool(_LOOK_ALIKES.search(passphrase)) or (
        not passphrase.isascii() and any(mark in passphrase for mark in ",?.")
    )


def _encoded(words: str) -> bytes:
    if not words:
        raise EmptyPassphrase
    try:
        return words.encode()
    except UnicodeEncodeError:
        raise InvalidPassphrase from None


def stretch(passphrase: bytes, salt: bytes) -> bytes:
    """A story's key, with the settings that RFC 9106 recommends where memory is short."""
    argon2 = Argon2id(salt=salt, length=KEY_BYTES, iterations=3, lanes=4, memory_cost=1 << 16)
    return argon2.derive(passphrase)


def is_easily_guessed(passphrase: str) -> bool:
    """zxcvbn's estimate. It knows common passwords, English words and names, dates and patterns."""
    from zxcvbn import zxcvbn  # Its lists are slow to load, and reading never needs them.

    text = fold_passphrase(passphrase).decode()[:LOOKED_AT]
    return zxcvbn(text)["guesses"] < ENOUGH_GUESSES


def generate_passphrase() -> str:
    """Six words that can be said and typed, such as `bolik`, of 16.6 random bits each."""
    letters = (CONSONANTS, VOWELS, CONSONANTS, VOWELS, CONSONANTS)
    while True:
        words = " ".join("".join(map(secrets.choice, letters)) for _ in range(6))
        if not is_easily_guessed(words):
            return words

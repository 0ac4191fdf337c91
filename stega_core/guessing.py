"""How soon a passphrase would be guessed, and passphrases that wouldn't be."""

import re
import secrets
from itertools import pairwise

from stega_core.keys import fold_passphrase

_ENOUGH_BITS = 50
"""At Argon2id's cost, far more guesses than one machine makes in a lifetime."""
_LOOKED_AT = 200

_FAMOUS = re.compile(
    r"p[a@]ss ?(w[o0]rd|phrase)|correct|horse|battery|staple|open ?sesame|i ?love ?you|let ?me ?in"
    r"|secret|welcome|admin|quick brown fox|jumps over|lazy dog|to be or not|hello|(19|20)\d\d"
    r"|\b(the|this|that|and|is|my|of|to|in|it|you|your|very|one|two|three|four|five)\b",
    re.IGNORECASE,
)
_RUNS = "abcdefghijklmnopqrstuvwxyz 01234567890 qwertyuiop asdfghjkl zxcvbnm йцукенгшщз фывапролд"
_CONSONANTS, _VOWELS = "bdfghjklmnprstvz", "aeiou"


def is_easily_guessed(passphrase: str) -> bool:
    """A rough estimate, with no dictionary: it can't know a line of a song or a pet's name."""
    text = fold_passphrase(passphrase).decode()[:_LOOKED_AT]
    text, famous = _FAMOUS.subn(" ", text)
    bits, lower = 3.0 * min(famous, 6), f"  {text.lower()}"
    for at, (before, char) in enumerate(pairwise(f" {text}")):
        last = lower[at : at + 3]
        if char == " " or last in lower[: at + 2] or last in _RUNS or last[::-1] in _RUNS:
            continue
        if char.isalpha():  # A letter of a word has about 2.3 bits, and an ideograph is a word.
            bits += 7 if char >= "\u3400" else 2.3
        else:
            bits += 3 if char.isdigit() else 2
        if before != " " and (before.isupper(), before.isalpha()) != (
            char.isupper(),
            char.isalpha(),
        ):
            bits += 2
    return bits < _ENOUGH_BITS


def generate_passphrase() -> str:
    """Six words that can be said and typed, such as `bolik`, of 16.6 random bits each."""
    letters = (_CONSONANTS, _VOWELS, _CONSONANTS, _VOWELS, _CONSONANTS)
    while True:
        words = " ".join("".join(map(secrets.choice, letters)) for _ in range(6))
        if not is_easily_guessed(words):
            return words

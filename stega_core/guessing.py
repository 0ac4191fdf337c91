"""How soon a passphrase would be guessed, and passphrases that wouldn't be."""

import secrets

from stega_core.keys import fold_passphrase

ENOUGH_GUESSES = 10**10
"""zxcvbn's own bar for a passphrase that a slow hash guards from an offline attack."""
LOOKED_AT = 48
"""Characters. zxcvbn's time grows steeply with length, and a good start makes a good whole."""
CONSONANTS, VOWELS = "bdfghjklmnprstvz", "aeiou"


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

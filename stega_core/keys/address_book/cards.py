"""An identity, the card that makes it known, and the words that show a card to be genuine."""

import base64
import re
import secrets
from dataclasses import dataclass
from functools import cached_property

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA256, Hash
from mnemonic import Mnemonic

from stega_core.errors import InvalidCard, InvalidIdentity
from stega_core.story import characters

MAX_CARD_CHARS = 65536
"""Of a text that holds a card."""

_KEY_BYTES, _MODEL_BYTES, _CHECK_BYTES = 32, 4, 4
_PRIME = 2**255 - 19
_PREFIX = "stega1"
_LINE = re.compile(f"{_PREFIX}([a-z2-7]{{64}})")
NOISE = str.maketrans(
    dict.fromkeys([*characters.TYPED, *characters.chars(characters.LINE_BREAKS), *"->*_~`|"])
)
"""What a messenger or a mail program may put inside a long line."""

_WORDS, _WORD_BITS = 16, 11
"""Someone in the middle chooses a key for each side, so a match costs only half these bits."""


@dataclass(frozen=True, repr=False)
class Card:
    """A public key, and the model that its owner can run. `str(card)` is the line to send."""

    key: bytes
    model: str
    """The first eight digits of the model's fingerprint."""

    def __post_init__(self) -> None:
        if len(self.key) != _KEY_BYTES or not re.fullmatch("[0-9a-f]{8}", self.model):
            raise InvalidCard(cause="damaged")
        if int.from_bytes(self.key, "little") >= _PRIME:  # A second spelling of another key.
            raise InvalidCard(cause="unsafe")
        try:
            _PROBE.shared_with(self)
        except ValueError:  # A point of low order, with which every secret would be zero.
            raise InvalidCard(cause="unsafe") from None

    def __bytes__(self) -> bytes:
        """The short form, for a card that travels as a story's secret."""
        return _checked(self.key + bytes.fromhex(self.model))

    def __str__(self) -> str:
        return _PREFIX + base64.b32encode(bytes(self)).decode().lower()

    @classmethod
    def parse(cls, given: str | bytes) -> "Card":
        """From the short form, or from any text that has the line in it."""
        if len(given) > MAX_CARD_CHARS:
            raise InvalidCard(cause="long")
        if isinstance(given, bytes) and _is_whole(given):
            found = {given}
        else:
            text = given if isinstance(given, str) else given.decode(errors="replace")
            text = text.translate(NOISE).translate(characters.LOWER)
            lines = (base64.b32decode(line.upper()) for line in _LINE.findall(text))
            if not (found := set(filter(_is_whole, lines))):
                if _PREFIX in text:
                    raise InvalidCard(cause="damaged")
                is_wide = _PREFIX in text.replace("\0", "")  # UTF-16 has a zero beside each letter.
                raise InvalidCard(cause="encoding" if is_wide else "absent")
        data, *others = found
        if others:
            raise InvalidCard(cause="several")
        return cls(data[:_KEY_BYTES], data[_KEY_BYTES:-_CHECK_BYTES].hex())


def _checked(body: bytes) -> bytes:
    return body + Hash.hash(SHA256(), b"stega-bot 2 card" + body)[:_CHECK_BYTES]


def _is_whole(data: bytes) -> bool:
    return data == _checked(data[: _KEY_BYTES + _MODEL_BYTES])


@dataclass(frozen=True, repr=False)
class Identity:
    """An X25519 private key."""

    material: bytes

    def __post_init__(self) -> None:
        if len(self.material) != _KEY_BYTES:
            raise InvalidIdentity

    @classmethod
    def generate(cls) -> "Identity":
        return cls(secrets.token_bytes(_KEY_BYTES))

    @cached_property
    def _private(self) -> X25519PrivateKey:
        return X25519PrivateKey.from_private_bytes(self.material)

    @cached_property
    def key(self) -> bytes:
        """The public one."""
        return self._private.public_key().public_bytes_raw()

    def card(self, fingerprint: str) -> Card:
        """It asks to be written to with the model that has this fingerprint."""
        return Card(self.key, fingerprint[: 2 * _MODEL_BYTES])

    def shared_with(self, card: Card) -> bytes:
        """X25519's output, which is not yet fit to be a key."""
        return self._private.exchange(X25519PublicKey.from_public_bytes(card.key))


_PROBE = Identity(bytes(_KEY_BYTES))


def safety_words(one: Identity | Card, other: Identity | Card) -> str:
    """The same on both sides, unless a card was swapped on its way."""
    digest = Hash.hash(SHA256(), b"stega-bot 2 safety" + b"".join(sorted([one.key, other.key])))
    number, words = int.from_bytes(digest), Mnemonic("english").wordlist
    shifts = (8 * len(digest) - _WORD_BITS * n for n in range(1, _WORDS + 1))
    return " ".join(words[(number >> shift) % len(words)] for shift in shifts)

"""The text of an export file: a header, then a salt and AES-GCM's output in Base64."""

import base64
import re
import secrets
from contextlib import suppress
from itertools import accumulate

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from stega_core.errors import InvalidAddressBook
from stega_core.keys.passphrase import fold_passphrase, has_look_alikes, stretch
from stega_core.story import characters

MAX_BOOK_BYTES = 2_000_000

_HEADER = "stega-bot contacts 1"
_SALT_BYTES = 16
_OPENING = b'{"identity"'
"""How each export's JSON starts."""
_SHORTEST = 128
"""In characters. The salt, a key in hexadecimal and the tag take this many."""
_WORDS_AFTER = 64
"""A signature's first words may pass for Base64, and only the tag shows where the export ends."""

_TYPED = str.maketrans(
    characters.TYPED | dict.fromkeys(characters.chars(characters.LINE_BREAKS), " ")
)
_GAP = " >|*_~`"
"""What a messenger or a mail program may put between two lines."""
_START = re.compile(_HEADER.replace(" ", f"[{_GAP}]+"), re.IGNORECASE | re.ASCII)
_END = re.compile(f"[^A-Za-z0-9+/{_GAP}]")
_WORD = re.compile("[A-Za-z0-9+/]+")


def seal(plain: bytes, passphrase: str) -> str:
    salt = secrets.token_bytes(_SALT_BYTES)
    cipher, nonce = _cipher(passphrase, salt)
    body = salt + cipher.encrypt(nonce, plain, _HEADER.encode())
    return f"{_HEADER}\n{base64.encodebytes(body).decode()}"


def unseal(given: str | bytes, passphrase: str) -> bytes:
    words = find_export(given)
    encoded = "".join(words)
    start = _decoded(encoded[:_SHORTEST])
    cipher, nonce = _cipher(passphrase, start[:_SALT_BYTES])
    for end in list(accumulate(map(len, words)))[: -_WORDS_AFTER - 1 : -1]:
        with suppress(InvalidTag):
            return cipher.decrypt(nonce, _decoded(encoded[:end])[_SALT_BYTES:], _HEADER.encode())
    # This only chooses the message: the right key gives the same first bytes again.
    if cipher.encrypt(nonce, _OPENING, None)[: len(_OPENING)] in start:
        raise InvalidAddressBook(cause="damaged")
    raise InvalidAddressBook(cause="typing" if has_look_alikes(passphrase) else "passphrase")


def find_export(given: str | bytes) -> list[str]:
    """The runs of Base64 under the header. It refuses any other file, and needs no passphrase."""
    if len(given) > MAX_BOOK_BYTES:
        raise InvalidAddressBook
    text = (given if isinstance(given, str) else given.decode(errors="replace")).translate(_TYPED)
    sections = _START.split(text)[1:]
    if not sections and _START.search(text.replace("\0", "")):
        raise InvalidAddressBook(cause="encoding")
    if not sections:
        raise InvalidAddressBook
    bodies = (_WORD.findall(_END.split(section, maxsplit=1)[0]) for section in sections)
    found = [words for words in bodies if sum(map(len, words)) >= _SHORTEST]
    if not found:
        raise InvalidAddressBook(cause="damaged")
    if len({"".join(words)[:_SHORTEST] for words in found}) > 1:
        raise InvalidAddressBook(cause="several")
    return max(found, key=lambda words: sum(map(len, words)))


def _decoded(encoded: str) -> bytes:
    """Without its padding. One character that is left over holds no byte."""
    whole = encoded[:-1] if len(encoded) % 4 == 1 else encoded
    return base64.b64decode(whole + "=" * (-len(whole) % 4))


def _cipher(passphrase: str, salt: bytes) -> tuple[AESGCM, bytes]:
    key = stretch(fold_passphrase(passphrase), salt)
    return AESGCM(key[:32]), key[32:44]

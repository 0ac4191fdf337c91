"""A secret's kind, name, caption and formatting. They are beside its row, so they cost no words.

The key comes from the first salt, so a label ends with its story, and a passphrase locks it. It
comes from the secret too, so it takes the story to read a label. The secret is stretched as a
passphrase is, since a short one could be guessed.
"""

from bot.settings.keyring import Keyring
from bot.values import Label
from stega_core import Row
from stega_core.errors import WrongKey
from stega_core.keys.passphrase import stretch
from stega_core.story import envelope


def _key(keyring: Keyring, first: Row, secret: bytes | None) -> bytes:
    if (master := keyring.get(first.key_id)) is None:
        raise WrongKey
    salt = first.salt if secret is None else first.salt + stretch(secret, first.series)
    return master.derive("label", salt=salt, size=envelope.KEY_BYTES)


def seal(keyring: Keyring, first: Row, secret: bytes, label: Label | None) -> bytes | None:
    if label is None:
        return None
    return envelope.seal(_key(keyring, first, secret), label.dump(), first.series)


def unseal(keyring: Keyring, first: Row, secret: bytes, sealed: bytes | None) -> Label | None:
    """In a database from before revision 0007, a label's key doesn't depend on the secret."""
    if sealed is None:
        return None
    for known in (secret, None):
        if plain := envelope.unseal(_key(keyring, first, known), [sealed], first.series):
            return Label.model_validate_json(plain)
    return None

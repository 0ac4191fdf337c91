"""A secret's kind, name and caption. They are kept beside its row, so they cost no words.

The key comes from the first salt, so a label ends with its story, and a passphrase locks it.
"""

from bot.settings.keyring import Keyring
from bot.values import Label
from stega_core import Row, envelope
from stega_core.errors import WrongKey
from stega_core.keys import SIV_KEY_BYTES


def _key(keyring: Keyring, first: Row) -> bytes:
    if (master := keyring.get(first.key_id)) is None:
        raise WrongKey
    return master.derive("label", salt=first.salt, size=SIV_KEY_BYTES)


def seal(keyring: Keyring, first: Row, label: Label | None) -> bytes | None:
    return envelope.seal(_key(keyring, first), label.dump(), first.series) if label else None


def unseal(keyring: Keyring, first: Row, sealed: bytes | None) -> Label | None:
    plain = sealed and envelope.unseal(_key(keyring, first), [sealed], first.series)
    return Label.model_validate_json(plain) if plain else None

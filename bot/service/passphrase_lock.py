"""A passphrase on a story that has a row. It seals the row's salt, so the story stays as it is."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import WrongLock
from bot.settings.keyring import Keyring
from stega_core import Row
from stega_core.errors import WrongKey
from stega_core.keys.passphrase import fold_passphrase, has_look_alikes, passphrase_bytes, stretch
from stega_core.story.envelope import KEY_BYTES, seal, unseal


def _key(keyring: Keyring, row: Row, passphrase: bytes) -> bytes:
    """It needs the master key too, so a stolen database gives nothing to test guesses against."""
    master = keyring.get(row.key_id)
    if master is None:
        raise WrongKey
    stretched = stretch(passphrase, row.series)
    return master.derive("lock", salt=stretched, size=KEY_BYTES)


def lock(keyring: Keyring, rows: Sequence[Row], passphrase: str) -> list[Row]:
    key = _key(keyring, rows[0], fold_passphrase(passphrase))
    return [replace(row, salt=seal(key, row.salt, row.context())) for row in rows]


def unlock(keyring: Keyring, rows: Sequence[Row], passphrase: str) -> list[Row]:
    """The first release took a passphrase as it was typed, so that form is tried too."""
    for form in dict.fromkeys([fold_passphrase(passphrase), passphrase_bytes(passphrase)]):
        key = _key(keyring, rows[0], form)
        salts = [(row, unseal(key, [row.salt], row.context())) for row in rows]
        opened = [replace(row, salt=salt) for row, salt in salts if salt]
        if len(opened) == len(rows):
            return opened
    raise WrongLock(cause="typing") if has_look_alikes(passphrase) else WrongLock()

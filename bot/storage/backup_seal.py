"""What ends a backup: its hash, sealed under the master key, then a checksum and a marker.

The checksum needs no key. It tells a damaged file from one whose key is elsewhere.
"""

import os
from pathlib import Path
from typing import BinaryIO

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from bot.errors import BackupKeyNeeded, DamagedBackup, ForeignSeal
from bot.settings.keyring import Keyring, key_id_of

_MARKER = b"stega-bot backup 1"
_CONTEXT = "backup"
_SEALED_BYTES, _CHECKSUM_BYTES = 80, 32
_BYTES = _SEALED_BYTES + _CHECKSUM_BYTES + len(_MARKER)


def add(path: Path, keyring: Keyring) -> None:
    with path.open("r+b") as file:
        digest = _digest(file, path.stat().st_size)
        sealed = keyring.seal(digest, _CONTEXT)
        file.write(sealed + Hash.hash(SHA256(), digest + sealed) + _MARKER)
        file.flush()
        os.fsync(file.fileno())


def check(path: Path, keyring: Keyring) -> bool:
    """False if the file has no seal."""
    with path.open("rb") as file:
        digest, ending = _digest(file, path.stat().st_size - _BYTES), file.read()
    if not ending.endswith(_MARKER):
        return False
    sealed = ending[:_SEALED_BYTES]
    if ending != sealed + Hash.hash(SHA256(), digest + sealed) + _MARKER:
        raise DamagedBackup("is damaged: its checksum is wrong.")
    if keyring.get(key_id_of(sealed)) is None:
        raise BackupKeyNeeded(
            f"This backup is sealed under master key {key_id_of(sealed)}, which is not here. Put "
            "that key in STEGA_MASTER_KEY or STEGA_OLD_KEYS. Nothing was restored."
        )
    try:
        if keyring.unseal(sealed, _CONTEXT) == digest:
            return True
    except ForeignSeal:
        pass
    raise DamagedBackup("was altered by someone who lacks the master key.")


def _digest(file: BinaryIO, size: int) -> bytes:
    running = Hash(SHA256())
    while size > 0 and (piece := file.read(min(size, 1 << 20))):
        running.update(piece)
        size -= len(piece)
    return running.finalize()

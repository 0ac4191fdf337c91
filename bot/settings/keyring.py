"""The master keys that a process holds, and what it seals with them to keep for a while."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from filelock import FileLock

from bot.errors import ForeignSeal, SettingsError
from bot.settings import Settings, read_setting_file
from stega_core import MasterKey
from stega_core.errors import InvalidKey
from stega_core.files import replacing

_ID_BYTES, _SALT_BYTES = 8, 24
_NONCE = bytes(12)  # Each seal has a key of its own.


@dataclass(frozen=True)
class Keyring:
    keys: tuple[MasterKey, ...]
    """The first writes. All of them read."""

    @property
    def current(self) -> MasterKey:
        return self.keys[0]

    def get(self, key_id: str) -> MasterKey | None:
        return next((key for key in self.keys if key.id == key_id), None)

    def seal(self, plain: bytes, context: str) -> bytes:
        """`context` says whose it is, so that a sealed value can't be moved to another's row."""
        salt = secrets.token_bytes(_SALT_BYTES)
        cipher = AESGCM(self.current.derive("at rest", salt=salt))
        sealed = cipher.encrypt(_NONCE, plain, context.encode())
        return bytes.fromhex(self.current.id) + salt + sealed

    def unseal(self, sealed: bytes, context: str) -> bytes:
        key, rest = self.get(key_id_of(sealed)), sealed[_ID_BYTES:]
        if key is None:
            raise ForeignSeal
        cipher = AESGCM(key.derive("at rest", salt=rest[:_SALT_BYTES]))
        try:
            return cipher.decrypt(_NONCE, rest[_SALT_BYTES:], context.encode())
        except InvalidTag:
            raise ForeignSeal from None

    def alias(self, *facts: str | int | float | None) -> str:
        """A name for the facts that says nothing of them to someone without the key."""
        return self.current.derive("alias", salt=json.dumps(facts).encode(), size=16).hex()


def key_id_of(sealed: bytes) -> str:
    return sealed[:_ID_BYTES].hex()


def key_file(settings: Settings) -> Path:
    """Holds a key on each line, the newest first."""
    return settings.data_dir / "master.key"


def load_keyring(settings: Settings, *, create: bool) -> Keyring:
    """`create` is for a new deployment only: in an old one, a new key would hide a lost one."""
    if text := settings.secret("master_key"):
        keys = _parse(text, "STEGA_MASTER_KEY")
    else:
        path = key_file(settings)
        if create and not path.exists():
            with FileLock(settings.own_folder() / "master.lock"):
                if not path.exists():
                    save_keys(path, [MasterKey.generate()])
        if not path.exists():
            raise SettingsError(
                f"The master key's file, {path}, is missing. Restore it, or set STEGA_MASTER_KEY "
                "to this deployment's key. If the key is lost for good, set that to the output of "
                "`stega keygen`, and run `stega keys rotate`."
            )
        keys = _parse(read_setting_file(path, str(path)), str(path))
    if old := settings.secret("old_keys"):
        keys += _parse(old, "STEGA_OLD_KEYS")
    return Keyring(tuple(dict.fromkeys(keys)))


def _parse(text: str, source: str) -> list[MasterKey]:
    try:
        return [MasterKey.parse(word) for word in text.replace(",", " ").split() or [""]]
    except InvalidKey as error:
        raise SettingsError(f"{source}: {error}") from None


def save_keys(path: Path, keys: Sequence[MasterKey]) -> None:
    """Replaces the file in one step, with mode 0600."""
    with replacing(path) as draft:
        draft.write_text("".join(f"{key.encode()}\n" for key in keys))

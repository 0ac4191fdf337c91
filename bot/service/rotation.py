"""Brings in a new master key, and gives up an old one."""

from bot import tokens
from bot.errors import SettingsError
from bot.keyring import Keyring, key_file, save_keys
from bot.service.deployment import Deployment
from bot.storage import facts
from stega_core import MasterKey


def rotate(deployment: Deployment) -> MasterKey:
    """Makes a key in the data folder's key file, or records the one that the settings give."""
    settings, database, keyring = deployment.settings, deployment.database, deployment.keyring
    old_id = database.run(facts.agree, facts.KEY, keyring.current.id)
    if not settings.secret("master_key"):
        keyring = Keyring((MasterKey.generate(), *keyring.keys))
        save_keys(key_file(settings), keyring.keys)
    elif old_id == keyring.current.id:
        raise SettingsError(
            "The key comes from a setting. Add it to STEGA_OLD_KEYS, set STEGA_MASTER_KEY to the "
            "output of `stega keygen`, and run this again."
        )
    database.run(facts.put, facts.KEY, keyring.current.id)
    return keyring.current


def retire(deployment: Deployment, key_id: str) -> None:
    """Ends every story under the key."""
    settings, keyring = deployment.settings, deployment.keyring
    if tokens.is_sealed(settings):
        tokens.reseal(settings, keyring)
    deployment.database.run(facts.retire_key, key_id)
    if not settings.secret("master_key"):
        save_keys(key_file(settings), [key for key in keyring.keys if key.id != key_id])

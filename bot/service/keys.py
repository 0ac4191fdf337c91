"""Brings in a new master key, and gives up an old one."""

from bot.errors import SettingsError
from bot.service.deployment import Deployment
from bot.settings import token
from bot.settings.keyring import Keyring, key_file, save_keys
from bot.storage import properties
from stega_core import MasterKey


def rotate(deployment: Deployment) -> MasterKey:
    """Makes a key in the data folder's key file, or records the one that the settings give."""
    settings, database, keyring = deployment.settings, deployment.database, deployment.keyring
    old_id = database.run(properties.agree, properties.KEY, keyring.current.id)
    if not settings.secret("master_key"):
        keyring = Keyring((MasterKey.generate(), *keyring.keys))
        save_keys(key_file(settings), keyring.keys)
    elif old_id == keyring.current.id:
        raise SettingsError(
            "The key comes from a setting. Add it to STEGA_OLD_KEYS, set STEGA_MASTER_KEY to the "
            "output of `stega keygen`, and run this again."
        )
    database.run(properties.put, properties.KEY, keyring.current.id)
    return keyring.current


def usage(deployment: Deployment) -> dict[str, int]:
    """The open stories under each key that this process has, or that has written here."""
    held = {key.id: 0 for key in deployment.keyring.keys}
    return held | deployment.database.run(properties.stories_by_key)


def cost_of_retiring(deployment: Deployment, key_id: str) -> int:
    """The stories that would end. It refuses a key that can't be retired."""
    recorded = deployment.database.run(properties.get, properties.KEY)
    if key_id in (deployment.keyring.current.id, recorded):
        raise SettingsError("That key is the one in use. Run `stega keys rotate` first.")
    if (count := usage(deployment).get(key_id)) is None:
        raise SettingsError("There is no key with that id. See `stega keys list`.")
    return count


def retire(deployment: Deployment, key_id: str) -> None:
    """Ends every story under the key."""
    settings, keyring = deployment.settings, deployment.keyring
    if token.is_sealed(settings):
        token.reseal(settings, keyring)
    deployment.database.run(properties.retire_key, key_id)
    if not settings.secret("master_key"):
        save_keys(key_file(settings), [key for key in keyring.keys if key.id != key_id])

"""Refuses to write under a master key with which the deployment's others couldn't read."""

from bot.errors import SettingsError
from bot.service.deployment import Deployment
from bot.storage import properties


def check_writing_key(deployment: Deployment) -> str | None:
    """With the right key it may still give a warning, of older stories under another."""
    mismatch = deployment.key_mismatch()
    if deployment.database.run(properties.get, properties.KEY) != deployment.keyring.current.id:
        raise SettingsError(f"Nothing was hidden. {mismatch}")
    return mismatch

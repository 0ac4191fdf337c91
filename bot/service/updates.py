"""Keeps each update, sealed, until it has been handled."""

import json
import logging
from contextlib import suppress
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from bot.errors import ForeignSeal, StorageError
from bot.service.caller import Caller, Instance
from bot.service.requests import MAX_STARTS
from bot.storage import updates

log = logging.getLogger(__name__)

Json = dict[str, Any]


def name(instance: Instance, number: int) -> str:
    return Hash.hash(SHA256(), f"{instance.bot_id} {number}".encode()).hex()[:32]


async def store(instance: Instance, update: Json) -> bool:
    """False for a repeat. It waits out an outage, but one that is refused must hold up no other."""
    deployment, known_as = instance.deployment, name(instance, update["update_id"])
    sealed = deployment.keyring.seal(json.dumps(update).encode(), f"update {known_as}")
    try:
        return await deployment.database.call(updates.store, known_as, instance.bot_id, sealed)
    except StorageError as error:
        log.error("An update can't be stored. %s", error)
        return True


async def unfinished(instance: Instance) -> list[tuple[Json, bool]]:
    """In order, each with whether it has been cut off so often that it may be the cause."""
    deployment, found = instance.deployment, []
    for stored in await deployment.database.call(updates.unfinished, instance.bot_id):
        with suppress(ForeignSeal):  # It stays, for a start with the right key.
            plain = deployment.keyring.unseal(stored.sealed, f"update {stored.id}")
            found.append((json.loads(plain), stored.starts > MAX_STARTS))
    return sorted(found, key=lambda entry: entry[0]["update_id"])


async def finish(caller: Caller) -> None:
    await caller.db.call(updates.finish, caller.updates)

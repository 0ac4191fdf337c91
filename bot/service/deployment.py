"""Opens a deployment's database, and compares this process's key and model with its own."""

import logging
import secrets
import time
from dataclasses import dataclass

from sqlalchemy.orm import Session

from bot.errors import StorageDown
from bot.keyring import Keyring, load_keyring
from bot.settings import Settings
from bot.storage import facts, fleeting, schema
from bot.storage.database import Database
from stega_core import Model
from stega_core.hashing import sha256

log = logging.getLogger(__name__)

INVITATION_PREFIX = "owner-"
_INVITATION_SECONDS = 86400


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    database: Database
    keyring: Keyring

    def key_mismatch(self) -> str | None:
        """The first process to ask makes its key the deployment's."""
        self.database.run(facts.agree, facts.KEY, self.keyring.current.id)
        return self.database.run(key_mismatch, self.keyring)

    def model_mismatch(self, model: Model) -> str | None:
        """The first process to ask makes its model the deployment's."""
        self.database.run(facts.agree, facts.MODEL, model.fingerprint)
        return self.database.run(model_mismatch, model)

    def lacking_keys(self) -> set[str]:
        return self.database.run(lacking_keys, self.keyring)

    async def invite_owner(self, bot_name: str) -> str:
        """A one-time link. Only its hash is stored."""
        code = INVITATION_PREFIX + secrets.token_urlsafe(24)
        await self.database.call(
            fleeting.mark, invitation(code), facts.INVITATION, _INVITATION_SECONDS
        )
        return f"https://t.me/{bot_name}?start={code}"


def key_mismatch(session: Session, keyring: Keyring) -> str | None:
    ours, theirs = keyring.current.id, facts.get(session, facts.KEY)
    if lacking := lacking_keys(session, keyring):
        return (
            f"This master key ({ours}) differs from the deployment's: stories under "
            f"{', '.join(sorted(lacking))} won't open here. Set STEGA_MASTER_KEY and "
            "STEGA_OLD_KEYS as on the other instances, or see `stega keys --help`."
        )
    if theirs not in (None, ours):
        return (
            f"This process writes with master key {ours}, which differs from the deployment's "
            f"({theirs}). If it is the new key, run `stega keys rotate`."
        )
    return None


def model_mismatch(session: Session, model: Model) -> str | None:
    if facts.get(session, facts.MODEL) in (None, model.fingerprint):
        return None
    return (
        f"This model ({model.name}) differs from the deployment's, so neither reads the other's "
        "stories. Set STEGA_MODEL as on the other instances, or make this one the deployment's "
        "with `stega db adopt-model`."
    )


def lacking_keys(session: Session, keyring: Keyring) -> set[str]:
    used = facts.key_ids(session) | {facts.get(session, facts.KEY) or keyring.current.id}
    return {key_id for key_id in used if keyring.get(key_id) is None}


def invitation(code: str) -> str:
    return sha256(code.encode(errors="replace")).hex()


def open_deployment(settings: Settings, *, wait: float = 0) -> Deployment:
    """`wait` is how long to wait for a database that is not answering."""
    database, deadline = Database(settings.database()), time.monotonic() + wait
    while True:
        try:
            schema.prepare(database)
            is_new = database.run(facts.get, facts.KEY) is None
            return Deployment(settings, database, load_keyring(settings, create=is_new))
        except StorageDown as error:
            if time.monotonic() >= deadline:
                raise
            log.warning("%s Trying again.", error)
            time.sleep(2)

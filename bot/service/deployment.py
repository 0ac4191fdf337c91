"""Opens a deployment's database, and compares this process's key and model with its own."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from sqlalchemy.orm import Session
from tenacity import Retrying

from bot.errors import BackupKeyNeeded, StorageError
from bot.runtime.retries import policy
from bot.settings import Settings, open_shelf
from bot.settings.keyring import Keyring, key_file, load_keyring
from bot.storage import backup, properties, schema, unsigned
from bot.storage.database import Database, is_outage
from stega_core import Model, language_named
from stega_core.errors import WrongModel
from stega_core.model.shelf import Shelf

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    database: Database
    keyring: Keyring

    @cached_property
    def shelf(self) -> Shelf:
        return open_shelf(self.settings)

    def writer(self, language: str | None) -> AbstractContextManager[Model]:
        return self.shelf.use(language_named(language or "en").writer(self.shelf))

    def reader(self, fingerprint: str) -> AbstractContextManager[Model]:
        """A pinned model is downloaded if it is not here."""
        if (name := self.shelf.find(fingerprint) if fingerprint else None) is None:
            raise WrongModel
        return self.shelf.use(name)

    def key_mismatch(self) -> str | None:
        """The first process to ask makes its key the deployment's."""
        self.database.run(properties.agree, properties.KEY, self.keyring.current.id)
        return self.database.run(key_mismatch, self.keyring)

    def model_mismatch(self) -> str | None:
        """The first process to ask, with its model loaded, makes that the deployment's."""
        if fingerprint := self.shelf.fingerprint(self.shelf.default):
            self.database.run(properties.agree, properties.MODEL, fingerprint)
        return self.database.run(model_mismatch, self.shelf)

    def lacking_keys(self) -> set[str]:
        return self.database.run(lacking_keys, self.keyring)

    def adopt_model(self, model: Model) -> None:
        self.database.run(properties.put, properties.MODEL, model.fingerprint)


def key_mismatch(session: Session, keyring: Keyring) -> str | None:
    ours, theirs = keyring.current.id, properties.get(session, properties.KEY)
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


def model_mismatch(session: Session, shelf: Shelf) -> str | None:
    theirs = properties.get(session, properties.MODEL)
    if theirs is None or shelf.find(theirs):
        return None
    return (
        f"This model ({shelf.default}) differs from the deployment's, which is not on this "
        "machine, so the stories that it wrote won't open here. Add it to STEGA_MORE_MODELS, or "
        "make this one the deployment's with `stega db adopt-model`."
    )


def lacking_keys(session: Session, keyring: Keyring) -> set[str]:
    used = properties.key_ids(session) | {
        properties.get(session, properties.KEY) or keyring.current.id
    }
    return {key_id for key_id in used if keyring.get(key_id) is None}


def open_deployment(settings: Settings, *, wait: float = 0) -> Deployment:
    """`wait` is how long to wait for a database that is not answering."""
    database = Database(settings.database())

    def connect() -> Deployment:
        schema.prepare(database)
        is_new = database.run(properties.get, properties.KEY) is None
        database.keyring = load_keyring(settings, create=is_new)
        return Deployment(settings, database, database.keyring)

    return Retrying(**policy(is_outage, wait, partial(log.warning, "%s Trying again.")))(connect)


def upgrade(settings: Settings) -> str:
    """Gives the revision."""
    schema.upgrade(Database(settings.database()))
    return schema.revisions()[0]


def sign(settings: Settings, confirm: Callable[[str], object]) -> None:
    keyring = partial(load_keyring, settings, create=False)
    unsigned.sign(Database(settings.database()), keyring, confirm)


def back_up(settings: Settings, file: Path) -> None:
    """It is sealed under the deployment's own key, which whoever restores it needs anyway."""
    database = Database(settings.database())
    with schema.exclusively(database) as connection:
        is_empty = schema.revision_of(connection) is None
    if is_empty:
        raise StorageError("There is nothing to copy: that is not a stega-bot database.")
    recorded = database.run(properties.get, properties.KEY)
    keyring = load_keyring(settings, create=recorded is None)
    if (key := keyring.get(recorded or keyring.current.id)) is None:
        raise BackupKeyNeeded(
            "A backup is sealed under the deployment's master key, and this is another. "
            "Set STEGA_MASTER_KEY to that key, or see `stega keys --help`."
        )
    backup.backup(database, file, Keyring((key,)))


def restore(settings: Settings, file: Path) -> backup.Restored:
    has_key = settings.secret("master_key") or key_file(settings).exists()
    keyring = load_keyring(settings, create=False) if has_key else Keyring(())
    return backup.restore(file, Database(settings.database()), keyring)

"""The application's own failures. A message names the cause and the next step, never user data."""

from typing import ClassVar

from stega_core import StegaError
from stega_core.errors import LOOK_ALIKES, RevealError


class SettingsError(StegaError):
    """A setting is missing or wrong. The command line exits with status 2."""


class StorageError(StegaError):
    """The database can't be used."""


class StorageDown(StorageError):
    """A failure that may pass, so the operation is worth trying again."""

    message = "The database is not answering."


class DiskFull(StorageDown):
    message = "The database's disk is full. The operator must free some space."


class NewerDatabase(StorageError):
    message = (
        "This database was made by a newer release, and was left untouched. Upgrade stega-bot."
    )


class OlderDatabase(StorageError):
    message = "This database is from an older release. Back it up, then run `stega db upgrade`."


class UnsignedDatabase(StorageError):
    message = (
        "This database says that it is from the first release, so nothing shows who has edited "
        "it, and it can't be used. If a later release has ever run on it, someone has tampered "
        "with it: restore a backup. If not, read Upgrading in docs/deployment.md."
    )


class DamagedBackup(StorageError):
    """A file given as a backup can't be trusted."""


class BackupKeyNeeded(SettingsError):
    """A backup can't be sealed or checked without the deployment's master key."""


class KeyNeeded(SettingsError):
    message = (
        "This is not the deployment's master key, so nothing was signed. "
        "Set STEGA_MASTER_KEY to that key."
    )


class ForeignSeal(StegaError):
    message = "This was sealed under a master key that this process lacks. Run `stega doctor`."


class MissingKey(RevealError):
    message = (
        "No secret was found, but this database has stories under another master key. "
        "If this is one of them, set STEGA_MASTER_KEY to its writer's key."
    )


class WrongLock(RevealError):
    message = "That is not this story's passphrase."
    causes: ClassVar = {"typing": f"{message} {LOOK_ALIKES}"}


class GaveUp(StegaError):
    message = "The work was cut off too many times, so I gave up. Please send it again."


class WorkFailed(StegaError):
    message = "Something went wrong on my side. Please send it again."


class Refused(StegaError):
    """A use case says no. Its message is a code, and whoever shows it chooses the words."""


class Stale(Exception):
    """A button or a question is out of date, or is not this user's."""


class Unreachable(Exception):
    """The user blocked the bot or never started it, or the bot is not in the group."""


class NotSent(Exception):
    """The chat refused a message."""

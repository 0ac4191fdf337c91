"""The application's own failures. A message names the cause and the next step, never user data."""

from stega_core import StegaError
from stega_core.errors import RevealError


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


class KeyNeeded(SettingsError):
    message = (
        "The upgrade signs who may read what, and this is not the deployment's master key. "
        "Set STEGA_MASTER_KEY to that key, and run `stega db upgrade`."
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

"""What a job leaves to be stored, all in one commit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from bot.service import labels, passphrase_lock
from bot.settings.keyring import Keyring
from bot.values import Label
from bot.values.work import Outcome
from stega_core import Row, Story


@dataclass(frozen=True)
class JobResult:
    outcome: Outcome
    rows: Sequence[Row] = ()
    label: bytes | None = None
    decoy: Row | None = None
    """It is not stored, so its story holds nothing."""

    @classmethod
    def of(
        cls,
        keyring: Keyring,
        told: Sequence[Story],
        secret: bytes,
        label: Label | None,
        passphrase: str | None,
    ) -> Self:
        rows = [story.row for story in told]
        return cls(
            Outcome(series=rows[0].series, stories=tuple(story.text for story in told)),
            passphrase_lock.lock(keyring, rows, passphrase) if passphrase else rows,
            labels.seal(keyring, rows[0], secret, label),
        )

"""What the bot remembers of a conversation. It is sealed, and erased when done or out of date."""

import secrets
from typing import Literal, TypeVar

from bot.errors import ForeignSeal
from bot.service.deployment import Deployment
from bot.storage import fleeting
from bot.values import Dictation, Place, Style, Value

V = TypeVar("V", bound=Value)

NOTE_SECONDS = 3600
DRAFT_SECONDS = 7 * 86400
STEP_SECONDS = 900
"""A question that was forgotten must not take a message that was meant for something else."""


class Text(Value):
    text: str


class Step(Value):
    """What the user's next message is for."""

    awaits: Literal["secret", "prompt", "lock", "readers", "passphrase", "parts", "approval"]
    series: bytes | None = None
    """The story that it concerns. For a prompt or readers, None means the user's defaults."""
    place: Place | None = None
    text: str = ""
    passphrase: str | None = None
    dictation: Dictation | None = None
    retyping: bool = False
    message_id: int | None = None
    """The message that shows the transcript."""
    nonce: int = 0
    """Ties a picker or a button to this step, so that an older one does nothing."""


class Errand(Value):
    """Something begun in a group or put off, which a deep link or a button takes up."""

    kind: Literal["hide", "reveal", "exposed", "passphrase"]
    origin: Place | None = None
    text: str = ""
    secret: bytes = b""
    deleted: bool = False


class Draft(Value):
    """A story whose buttons are on show."""

    message_ids: tuple[int, ...]
    places: tuple[Place, ...]
    panel_id: int | None = None


class Copy(Value):
    """What posting a story takes. Beside its salt it is as good as the secret, so it goes soon."""

    texts: tuple[str, ...]


class Source(Value):
    """What writing another story takes. It is kept for less time than the draft."""

    secret: bytes
    style: Style
    passphrase: str | None


class Notes:
    """One user's. No name, however it was come by, reaches another user's note."""

    def __init__(self, deployment: Deployment, bot_id: int, user_id: int) -> None:
        self._database, self._keyring = deployment.database, deployment.keyring
        self._user_id = user_id
        self._step = f"step {bot_id}."

    async def put(
        self, name: str, value: Value, seconds: int = NOTE_SECONDS, series: bytes | None = None
    ) -> None:
        sealed = self._seal(name, value)
        await self._database.call(fleeting.put_note, self._user_id, name, sealed, seconds, series)

    async def get(self, name: str, kind: type[V]) -> V | None:
        sealed = await self._database.call(fleeting.get_note, self._user_id, name)
        return self._open(name, sealed, kind) if sealed else None

    async def _amend(self, name: str, old: Value, **changes: object) -> None:
        """Unless the user has moved on: a tap can be handled before its message's id is noted."""
        sealed = await self._database.call(fleeting.get_note, self._user_id, name)
        if sealed and self._open(name, sealed, type(old)) == old:
            new = self._seal(name, old.model_copy(update=changes))
            await self._database.call(fleeting.swap_note, self._user_id, name, sealed, new)

    def _seal(self, name: str, value: Value) -> bytes:
        return self._keyring.seal(value.dump(), f"note {name} of {self._user_id}")

    def _open(self, name: str, sealed: bytes, kind: type[V]) -> V | None:
        try:
            plain = self._keyring.unseal(sealed, f"note {name} of {self._user_id}")
        except ForeignSeal:
            return None
        return kind.model_validate_json(plain)

    async def drop(self, prefix: str) -> bool:
        return bool(await self._database.call(fleeting.drop_notes, self._user_id, prefix))

    async def step(self) -> Step | None:
        return await self.get(self._step, Step)

    async def expect(self, step: Step) -> None:
        await self.put(self._step, step, STEP_SECONDS)

    async def step_shown(self, step: Step, message_id: int) -> None:
        await self._amend(self._step, step, message_id=message_id)

    async def end_step(self) -> None:
        await self.drop(self._step)

    async def put_errand(self, errand: Errand) -> str:
        ticket = secrets.token_hex(12)
        await self.put(f"errand {ticket}.", errand)
        return ticket

    async def errand(self, ticket: str) -> Errand | None:
        return await self.get(f"errand {ticket}.", Errand)

    async def drop_errand(self, ticket: str) -> None:
        await self.drop(f"errand {ticket}.")

    async def drop_errands(self) -> bool:
        return await self.drop("errand ")

    async def draft(self, series: bytes) -> Draft | None:
        return await self.get(f"draft {series.hex()}", Draft)

    async def put_draft(self, series: bytes, draft: Draft) -> None:
        await self.put(f"draft {series.hex()}", draft, DRAFT_SECONDS, series)

    async def draft_shown(self, series: bytes, draft: Draft, panel_id: int) -> None:
        await self._amend(f"draft {series.hex()}", draft, panel_id=panel_id)

    async def copy(self, series: bytes) -> Copy | None:
        return await self.get(f"copy {series.hex()}", Copy)

    async def put_copy(self, series: bytes, copy: Copy) -> None:
        await self.put(f"copy {series.hex()}", copy, series=series)

    async def source(self, series: bytes) -> Source | None:
        return await self.get(f"source {series.hex()}", Source)

    async def put_source(self, series: bytes, source: Source) -> None:
        await self.put(f"source {series.hex()}", source, series=series)

    async def drop_source(self, series: bytes) -> None:
        await self.drop(f"source {series.hex()}")

    async def close_draft(self, series: bytes) -> None:
        await self.drop_source(series)
        await self.drop(f"copy {series.hex()}")
        await self.drop(f"draft {series.hex()}")

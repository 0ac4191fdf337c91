"""What the bot remembers of a conversation. It is sealed, and erased when done or out of date."""

import secrets
from typing import TypeVar, cast

from bot.errors import ForeignSeal
from bot.service.deployment import Deployment
from bot.storage import conversations
from bot.values.conversation import Entry
from bot.values.deferred import Deferred
from bot.values.questions import AnyQuestion, Question
from stega_core import MAX_TEXT_CHARS

E = TypeVar("E", bound=Entry)


class Conversation:
    """One user's. No key, however it was come by, reaches another user's entry.

    An entry whose key is a story's series is erased when that story ends.
    """

    def __init__(self, deployment: Deployment, bot_id: int, user_id: int) -> None:
        self._database, self._keyring = deployment.database, deployment.keyring
        self._bot_id, self._user_id = bot_id, user_id

    async def put(self, entry: Entry, key: bytes | str = "", series: bytes | None = None) -> None:
        name, series = self._name(type(entry), key), key if isinstance(key, bytes) else series
        sealed = self._seal(name, entry)
        await self._database.call(
            conversations.put, self._user_id, name, sealed, entry.seconds, series
        )

    async def get(self, kind: type[E], key: bytes | str = "") -> E | None:
        name = self._name(kind, key)
        sealed = await self._database.call(conversations.get, self._user_id, name)
        return self._open(name, sealed, kind) if sealed else None

    async def every(self, kind: type[E]) -> list[E]:
        """The oldest first."""
        found = await self._database.call(conversations.starting, self._user_id, self._prefix(kind))
        return [e for name, sealed in found.items() if (e := self._open(name, sealed, kind))]

    async def amend(self, old: Entry, key: bytes | str = "", **changes: object) -> None:
        """Unless the user has moved on: a tap can be handled before its message's id is noted."""
        name = self._name(type(old), key)
        sealed = await self._database.call(conversations.get, self._user_id, name)
        if sealed and self._open(name, sealed, type(old)) == old:
            new = self._seal(name, old.model_copy(update=changes))
            await self._database.call(conversations.swap, self._user_id, name, sealed, new)

    async def drop(self, kind: type[Entry], key: bytes | str = "") -> bool:
        """Every entry of the kind whose key starts so."""
        prefix = self._name(kind, key) if key else self._prefix(kind)
        return bool(await self._database.call(conversations.drop, self._user_id, prefix))

    async def question(self) -> AnyQuestion | None:
        return cast(AnyQuestion | None, await self.get(Question))

    async def put_off(self, deferred: Deferred) -> str:
        """Gives the ticket that takes it up again. Older ones make room for it."""
        await self.put(deferred, ticket := secrets.token_hex(12))
        await self._database.call(conversations.trim, self._user_id, "errand ", MAX_TEXT_CHARS)
        return ticket

    def _name(self, kind: type[Entry], key: bytes | str) -> str:
        text = key.hex() if isinstance(key, bytes) else key
        return kind.stored_as.format(key=text, bot=self._bot_id)

    def _prefix(self, kind: type[Entry]) -> str:
        return self._name(kind, "\0").partition("\0")[0]

    def _seal(self, name: str, entry: Entry) -> bytes:
        return self._keyring.seal(entry.dump(), f"note {name} of {self._user_id}")

    def _open(self, name: str, sealed: bytes, kind: type[E]) -> E | None:
        try:
            plain = self._keyring.unseal(sealed, f"note {name} of {self._user_id}")
        except ForeignSeal:
            return None
        return found if isinstance(found := kind.load(plain), kind) else None

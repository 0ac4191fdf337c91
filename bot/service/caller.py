"""What a use case is given: who is asking, and through which instance."""

import asyncio
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self

from cryptography.hazmat.primitives.hashes import SHA256, Hash

from bot.service.access import Access
from bot.service.conversation import Conversation
from bot.service.deployment import Deployment
from bot.storage import people
from bot.storage.database import Database
from bot.values import StoredStory


class Directory(Protocol):
    """What only Telegram knows. None is for what can't be learnt."""

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        return None

    async def title(self, chat_id: int) -> str | None:
        return None

    async def is_usable(self, chat_id: int) -> bool | None:
        """Whether this bot can post in a group, and its posts can be forwarded from there."""
        return None


class NoDirectory(Directory):
    """The command line's."""


@dataclass(frozen=True)
class Instance:
    deployment: Deployment
    bot_id: int = 0
    directory: Directory = field(default_factory=NoDirectory)
    deliver: Callable[[str, int], object] = lambda request_id, user_id: None
    """Starts seeing a recorded request through."""
    holder: str = field(default_factory=lambda: secrets.token_hex(8))
    """This process's name on the requests that it holds."""


@dataclass
class Caller:
    instance: Instance
    user_id: int
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """The same each time an update is delivered. A request made in this call takes it."""
    here: int | None = None
    """The group that the update came from."""
    name: str = field(default="", repr=False)
    topic: int | None = None
    """Of the private chat."""
    updates: tuple[str, ...] = ()
    """Those that this call handles."""

    @property
    def deployment(self) -> Deployment:
        return self.instance.deployment

    @property
    def disguised(self) -> bool:
        return self.deployment.settings.disguise

    @property
    def db(self) -> Database:
        return self.deployment.database

    @cached_property
    def access(self) -> Access:
        return Access(self.deployment, self.instance.directory.is_member, self.user_id, self.here)

    @cached_property
    def conversation(self) -> Conversation:
        return Conversation(self.deployment, self.instance.bot_id, self.user_id)

    def follow_up(self, name: str = "") -> Self:
        """For a request that this one leads to. Its id is the same each time."""
        return replace(self, id=Hash.hash(SHA256(), f"{self.id}{name}".encode()).hex()[:32])

    async def shut_out(self, user_ids: Iterable[int], story: StoredStory | None) -> list[str]:
        """The names of those among them who are not admitted, or may not read the story."""
        others = [Caller(self.instance, user_id).access for user_id in set(user_ids)]
        allowed = await asyncio.gather(*(access.may_receive(story) for access in others))
        refused = [access.user_id for access, may in zip(others, allowed, strict=True) if not may]
        return sorted((await self.db.call(people.names, refused)).values())

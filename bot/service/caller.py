"""What a use case is given: who is asking, and through which instance."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from bot.service.access import Access
from bot.service.conversation import Conversation
from bot.service.deployment import Deployment
from bot.storage.database import Database


class Directory(Protocol):
    """What only Telegram knows. None is for what can't be learnt."""

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        return None

    async def title(self, chat_id: int) -> str | None:
        return None


class NoDirectory(Directory):
    """The command line's."""


@dataclass(frozen=True)
class Instance:
    deployment: Deployment
    bot_id: int = 0
    directory: Directory = field(default_factory=NoDirectory)
    deliver: Callable[[str], object] = str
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

    @property
    def deployment(self) -> Deployment:
        return self.instance.deployment

    @property
    def db(self) -> Database:
        return self.deployment.database

    @cached_property
    def access(self) -> Access:
        return Access(self.deployment, self.instance.directory.is_member, self.user_id, self.here)

    @cached_property
    def conversation(self) -> Conversation:
        return Conversation(self.deployment, self.instance.bot_id, self.user_id)

"""What a handler is given: the running instance, and one user's turn in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from telegram import InlineKeyboardMarkup, Message

from bot.chat.api import Api
from bot.service.access import Access
from bot.service.deployment import Deployment
from bot.service.intake import Intake
from bot.service.notes import Notes
from bot.storage.database import Database
from bot.values import Work


class Stale(Exception):
    """A button's data is out of date, or is not this user's."""


@dataclass(frozen=True)
class Instance:
    deployment: Deployment
    api: Api
    intake: Intake
    deliver: Callable[[str], object]
    """Starts seeing a recorded request through."""


@dataclass
class Turn:
    instance: Instance
    user_id: int
    id: str
    """The same each time the update is delivered. A request made in this turn takes it."""
    here: int | None = None
    """The group that the update came from."""
    tapped: int | None = None
    """The message whose button was tapped."""
    name: str = field(default="", repr=False)
    patience: float = 60

    @property
    def api(self) -> Api:
        return self.instance.api

    @property
    def deployment(self) -> Deployment:
        return self.instance.deployment

    @property
    def db(self) -> Database:
        return self.deployment.database

    @cached_property
    def access(self) -> Access:
        return Access(self.deployment, self.api.is_member, self.user_id, self.here)

    @cached_property
    def notes(self) -> Notes:
        return Notes(self.deployment, self.api.bot.id, self.user_id)

    async def say(self, text: str, markup: Any = None, **options: Any) -> Message:
        """Always in the user's private chat."""
        return await self.api.send(self.user_id, text, markup, patience=self.patience, **options)

    async def show(
        self, text: str, markup: InlineKeyboardMarkup | None = None, **options: Any
    ) -> int:
        """In place of the tapped message, if there is one. Returns the message's id."""
        if self.tapped and await self.api.edit(
            self.user_id, self.tapped, text, markup, patience=self.patience, **options
        ):
            return self.tapped
        return (await self.say(text, markup, **options)).message_id

    async def discard(self, *message_ids: int | None) -> None:
        await self.api.discard(self.user_id, filter(None, message_ids))

    async def request(self, work: Work, discard: Sequence[int] = ()) -> None:
        """Records the work, and only then deletes the messages that held it."""
        await self.instance.intake.accept(self.id, self.user_id, work, discard)
        self.instance.deliver(self.id)
        await self.discard(*discard)

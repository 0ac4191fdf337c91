"""What a handler is given: a caller who can be written to."""

from dataclasses import dataclass
from typing import Any

from telegram import InlineKeyboardMarkup, Message

from bot.chat.transport.api import Api
from bot.service.caller import Caller


@dataclass(kw_only=True)
class Turn(Caller):
    api: Api
    tapped: int | None = None
    """The message whose button was tapped."""
    patience: float = 60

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

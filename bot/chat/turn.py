"""What a handler is given: a caller who can be written to."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from telegram import InlineKeyboardMarkup, Message
from telegram.error import BadRequest, TelegramError

from bot.chat.transport.api import Api
from bot.chat.transport.deleter import Deleter
from bot.chat.ui import texts
from bot.chat.ui.locale import speaking
from bot.errors import Unreachable
from bot.service import languages
from bot.service.caller import Caller

_PATIENCE = 7 * 86400  # As long as a request is kept.
_EDIT_SECONDS = 600
_DOUBTFUL_IDS = 20


@dataclass(kw_only=True)
class Turn(Caller):
    api: Api
    deleter: Deleter
    tapped: int | None = None
    """The message whose button was tapped."""
    in_view: set[int] = field(default_factory=set)
    """The user's messages that may hold a secret. A turn never ends with any left unmentioned."""
    outsider: bool = False
    """Whether the bot is disguised to this user, as far as is known."""
    deleted: set[int] = field(default_factory=set)
    app_locale: str | None = None

    @asynccontextmanager
    async def addressing(self, user_id: int) -> AsyncIterator["Turn"]:
        """For a word to someone who didn't ask: in their language, and only if they can be told."""
        other = replace(self, user_id=user_id, topic=None, tapped=None, outsider=False)
        with speaking(await languages.locale_of(other)), suppress(TelegramError, Unreachable):
            yield other

    async def say(self, text: str, markup: Any = None, **options: Any) -> Message:
        """Always in the user's private chat. Never for a secret: see `placeholder`."""
        doubts: list[None] = []
        try:
            message = await self.api.send(
                self.user_id,
                text,
                markup,
                patience=_PATIENCE,
                in_doubt=lambda: doubts.append(None),
                message_thread_id=self.topic,
                **options,
            )
        except BadRequest as error:
            if not (self.topic and "thread not found" in error.message):
                raise
            self.topic = None
            return await self.say(text, markup, **options)
        if not self.outsider:  # A storyteller leaves its chats as they are.
            # A try that timed out may have left a copy, under one of the ids just before.
            first = max(1, message.message_id - (_DOUBTFUL_IDS if doubts and self.disguised else 0))
            for message_id in range(first, message.message_id + 1):
                self.deleter.track(self.user_id, message_id)
        return message

    @asynccontextmanager
    async def placeholder(self, seconds: float, protected: bool = False) -> AsyncIterator[Message]:
        """A harmless message for the block to edit a secret into. It is deleted `seconds` later.

        A send that times out may leave a message whose id the bot never learns, and an edit can't.
        """
        message = await self.say("…", protect_content=protected)
        await self.deleter.later(self.user_id, message.message_id, seconds + _EDIT_SECONDS)
        try:
            yield message
        except Exception:
            await self.discard(message.message_id)
            raise
        await self.deleter.later(self.user_id, message.message_id, seconds)

    async def confide(self, text: str, seconds: float, markup: Any = None, **options: Any) -> int:
        """Shows a text that holds a secret, for so long. Returns the message's id."""
        async with self.placeholder(seconds, options.pop("protected", False)) as message:
            await self.api.edit(
                self.user_id, message.message_id, text, markup, patience=_EDIT_SECONDS, **options
            )
        return message.message_id

    async def mention(self, text: str, markup: Any = None) -> int:
        """Something that the user didn't ask for. In the circle, its alert shows none of it."""
        if self.disguised:
            return await self.confide(text, self.deployment.settings.chat_seconds, markup)
        return (await self.say(text, markup)).message_id

    async def show(self, text: str, markup: InlineKeyboardMarkup | None = None) -> int:
        """In place of the tapped message, if there is one. Returns the message's id."""
        if self.tapped and await self.api.edit(
            self.user_id, self.tapped, text, markup, patience=_PATIENCE
        ):
            return self.tapped
        return (await self.say(text, markup)).message_id

    async def answer(self, text: str, markup: Any = None) -> None:
        """The last word on a message, which says so if it is still there."""
        warn = self.in_view and not (self.here or self.outsider)
        await self.say(f"{text} {texts.STILL_HERE()}".strip() if warn else text, markup)
        if warn:
            self.in_view.clear()

    async def discard(self, *message_ids: int | None) -> None:
        wanted = [message_id for message_id in message_ids if message_id]
        self.deleted |= set(wanted) - await self.deleter.now(self.user_id, wanted)
        if not self.here:
            self.in_view -= self.deleted

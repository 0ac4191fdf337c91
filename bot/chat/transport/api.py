"""Calls to the Bot API, tried again through floods and outages."""

import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import httpx
from telegram import Bot, ChatMember, ChatMemberRestricted, InlineKeyboardMarkup, Message
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    TelegramError,
)
from tenacity import AsyncRetrying

from bot.errors import Unreachable
from bot.runtime import monitoring
from bot.runtime.retries import policy
from bot.service import chats
from bot.service.deployment import Deployment

T = TypeVar("T")

log = logging.getLogger(__name__)

FOREVER = math.inf
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


def _may_pass(error: BaseException) -> bool:
    final = Forbidden | BadRequest | ChatMigrated | InvalidToken
    return isinstance(error, TelegramError) and not isinstance(error, final)


class Api:
    def __init__(self, bot: Bot, deployment: Deployment) -> None:
        self.bot, self._deployment = bot, deployment
        self._warned_at = -math.inf

    @property
    def deletions(self) -> chats.Deletions:
        return chats.Deletions(self._deployment, self.bot.id)

    async def call(
        self,
        request: Callable[[], Awaitable[T]],
        patience: float = 60,
        in_doubt: Callable[[], object] = lambda: None,
    ) -> T:
        """`in_doubt` hears of each attempt that failed but may have taken effect."""

        async def attempt() -> T:
            try:
                return await request()
            except TelegramError as error:
                if isinstance(error, Forbidden) or "chat not found" in error.message.lower():
                    raise Unreachable from None
                cause = error.__cause__
                if isinstance(cause, httpx.HTTPError) and not isinstance(cause, _UNSENT):
                    in_doubt()
                raise

        return await AsyncRetrying(**policy(_may_pass, patience, self.report))(attempt)

    def report(self, error: TelegramError) -> None:
        monitoring.RETRIES.labels("telegram").inc()
        if time.monotonic() - self._warned_at > 30:
            self._warned_at = time.monotonic()
            log.warning("The Bot API is busy or away (%s). Trying again.", type(error).__name__)

    async def in_chat(
        self, chat_id: int, request: Callable[[int], Awaitable[T]], *args: Any, **options: Any
    ) -> T:
        """`call`, following a group to its new id if it has become a supergroup."""
        try:
            return await self.call(lambda: request(chat_id), *args, **options)
        except ChatMigrated as moved:
            await chats.group_moved(self._deployment, chat_id, moved.new_chat_id)
            return await self.in_chat(moved.new_chat_id, request, *args, **options)

    async def send(
        self,
        chat_id: int,
        text: str,
        markup: Any = None,
        *,
        patience: float = 60,
        in_doubt: Callable[[], object] = lambda: None,
        **options: Any,
    ) -> Message:
        """With no parse mode, so text stays text, and no preview, so no link is fetched."""
        options |= {"reply_markup": markup, "disable_web_page_preview": True}
        return await self.in_chat(
            chat_id, lambda to: self.bot.send_message(to, text, **options), patience, in_doubt
        )

    async def edit(
        self,
        chat_id: int,
        message_id: int,
        text: str,
        markup: InlineKeyboardMarkup | None = None,
        *,
        patience: float = 60,
        **options: Any,
    ) -> bool:
        """False if the message is gone."""
        options |= {"reply_markup": markup, "disable_web_page_preview": True}
        try:
            await self.call(
                lambda: self.bot.edit_message_text(text, chat_id, message_id, **options), patience
            )
        except BadRequest as error:
            return "not modified" in error.message
        return True

    async def delete(self, chat_id: int, message_id: int, patience: float = 60) -> bool:
        """True if the message is gone, and False if the bot may not delete it."""
        try:
            await self.in_chat(chat_id, lambda c: self.bot.delete_message(c, message_id), patience)
        except BadRequest as error:
            return "not found" in error.message.lower()
        except Unreachable:
            return False
        return True

    async def discard(self, chat_id: int, message_ids: Iterable[int]) -> None:
        """Deletes the messages now, or as soon as the Bot API answers."""
        for message_id in message_ids:
            try:
                await self.delete(chat_id, message_id, patience=0)
            except TelegramError:
                await self.deletions.schedule(chat_id, message_id, 0)

    async def is_member(self, chat_id: int, user_id: int) -> bool | None:
        try:
            member = await self.in_chat(chat_id, lambda c: self.bot.get_chat_member(c, user_id), 20)
        except (TelegramError, Unreachable):
            return None
        if isinstance(member, ChatMemberRestricted):
            return member.is_member
        return member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR, ChatMember.MEMBER)

    async def title(self, chat_id: int) -> str | None:
        """None if this bot is not in the group."""
        with suppress(TelegramError, Unreachable):
            return (await self.in_chat(chat_id, self.bot.get_chat, 20)).title
        return None

"""Calls to the Bot API, tried again through floods and outages."""

import logging
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import httpx
from telegram import Bot, InlineKeyboardMarkup, Message
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    RetryAfter,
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
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, BadRequest):
        return "resolve host" in error.message
    final = Forbidden | ChatMigrated | InvalidToken
    return isinstance(error, TelegramError) and not isinstance(error, final)


def _may_have_arrived(error: TelegramError) -> bool:
    """A time-out, a broken connection or a 5xx, but for a failure to connect."""
    refused = isinstance(error, RetryAfter | BadRequest) or not _may_pass(error)
    return not (refused or isinstance(error.__cause__, _UNSENT))


class Api:
    def __init__(self, bot: Bot, deployment: Deployment) -> None:
        self.bot, self.deployment = bot, deployment
        self._warned_at = -math.inf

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
                if _may_have_arrived(error):
                    in_doubt()
                raise

        return await AsyncRetrying(**policy(_may_pass, patience, self.report))(attempt)

    def report(self, error: TelegramError) -> None:
        monitoring.RETRIES.labels("telegram").inc()
        if time.monotonic() - self._warned_at > 30:
            self._warned_at = time.monotonic()
            unresolved = isinstance(error, BadRequest) and "it can't resolve STEGA_WEBHOOK_URL"
            reason = unresolved or type(error).__name__
            log.warning("The Bot API is busy or away (%s). Trying again.", reason)

    async def in_chat(
        self, chat_id: int, request: Callable[[int], Awaitable[T]], *args: Any, **options: Any
    ) -> T:
        """`call`, following a group to its new id if it has become a supergroup."""
        try:
            return await self.call(lambda: request(chat_id), *args, **options)
        except ChatMigrated as moved:
            await chats.group_moved(self.deployment, chat_id, moved.new_chat_id)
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
        """True if the message is gone, and False if the bot may not delete it.

        It never follows a group's upgrade, after which the id means another message.
        """
        try:
            await self.call(lambda: self.bot.delete_message(chat_id, message_id), patience)
        except BadRequest as error:
            return "not found" in error.message.lower()
        except (ChatMigrated, Unreachable):
            return False
        return True

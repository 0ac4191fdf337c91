"""Calls to the Bot API, tried again through floods and outages."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

import httpx
from telegram import Bot, ChatMember, ChatMemberRestricted, InlineKeyboardMarkup, Message
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    RetryAfter,
    TelegramError,
)

from bot import monitoring
from bot.storage import fleeting, groups
from bot.storage.database import Database

T = TypeVar("T")

log = logging.getLogger(__name__)

FOREVER = math.inf
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Unreachable(Exception):
    """The user blocked the bot or never started it, or the bot is not in the group."""


def is_gone(error: TelegramError) -> bool:
    return "not found" in error.message.lower()


class Api:
    def __init__(self, bot: Bot, database: Database) -> None:
        self.bot = bot
        self._database = database
        self._warned_at = -math.inf

    async def call(
        self,
        request: Callable[[], Awaitable[T]],
        patience: float = 60,
        in_doubt: Callable[[], object] = lambda: None,
    ) -> T:
        """`in_doubt` hears of each attempt that failed but may have taken effect."""
        deadline, pause = time.monotonic() + patience, 0.5
        while True:
            try:
                return await request()
            except Forbidden:
                raise Unreachable from None
            except (BadRequest, ChatMigrated, InvalidToken) as error:
                if "chat not found" in error.message.lower():
                    raise Unreachable from None
                raise
            except TelegramError as error:
                cause = error.__cause__
                if isinstance(cause, httpx.HTTPError) and not isinstance(cause, _UNSENT):
                    in_doubt()
                wait = seconds(error.retry_after) if isinstance(error, RetryAfter) else pause
                if time.monotonic() + wait > deadline:
                    raise
                self.report(error)
            await asyncio.sleep(wait)
            pause = min(2 * pause, 5)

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
            await self._database.call(groups.move, chat_id, moved.new_chat_id)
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
            return is_gone(error)
        except Unreachable:
            return False
        return True

    async def discard(self, chat_id: int, message_ids: Iterable[int]) -> None:
        """Deletes the messages now, or as soon as the Bot API answers."""
        for message_id in message_ids:
            try:
                await self.delete(chat_id, message_id, patience=0)
            except TelegramError:
                await self.delete_later(chat_id, message_id, 0)

    async def delete_later(self, chat_id: int, message_id: int, seconds: float) -> None:
        schedule = fleeting.schedule_deletion
        await self._database.call(schedule, self.bot.id, chat_id, [message_id], seconds)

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


def seconds(wait: int | timedelta) -> float:
    return wait.total_seconds() if isinstance(wait, timedelta) else wait

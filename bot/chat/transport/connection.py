"""Connects to the Bot API."""

import asyncio
import os
from collections import defaultdict
from typing import Any

import httpx
from telegram import (
    Bot,
    BotCommandScopeAllGroupChats,
    BotCommandScopeAllPrivateChats,
    BotCommandScopeDefault,
)
from telegram.error import InvalidToken, TelegramError
from telegram.request import HTTPXRequest

from bot.chat.transport import payloads
from bot.chat.transport.api import Api
from bot.chat.ui.locale import LOCALES, supported
from bot.errors import SettingsError
from bot.settings import Settings, proxies
from bot.values import BotAccount
from stega_core import StegaError

UPDATE_KINDS = ["message", "edited_message", "callback_query", "my_chat_member", "chat_member"]
PUBLIC_MENUS = {
    "default": BotCommandScopeDefault(),
    "private": BotCommandScopeAllPrivateChats(),
    "group": BotCommandScopeAllGroupChats(),
}
BAD_TOKEN = "Telegram refused the bot token. Copy it again from BotFather, and run `stega init`."


class _Request(HTTPXRequest):
    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        if (answer := payloads.decode(payload)) is None:
            raise TelegramError("Invalid server response")
        return {"result": None} | answer


def build(settings: Settings, token: str) -> Bot:
    os.environ["PTB_TIMEDELTA"] = "1"  # Durations as timedelta, with no warning.
    root, wait = settings.api_url.rstrip("/"), settings.api_timeout
    proxies.check()
    try:
        request = _Request(256, wait, wait, connect_timeout=wait, pool_timeout=wait)
    except (httpx.InvalidURL, ValueError):
        raise SettingsError(
            "NO_PROXY, or a proxy's address, has something in it that is not a host."
        ) from None
    return Bot(token, f"{root}/bot", f"{root}/file/bot", request, request)


async def until_revoked(api: Api, settings: Settings) -> None:
    """A webhook whose token is revoked just falls silent."""
    while True:
        await asyncio.sleep(4 * settings.api_timeout)
        try:
            await api.bot.get_me()
        except InvalidToken:
            raise SettingsError(BAD_TOKEN) from None
        except TelegramError as error:
            api.report(error)


async def _in_public(bot: Bot) -> dict[str, str]:
    found = defaultdict(str, {"name": bot.first_name, "username": bot.username})
    for code in map(supported, LOCALES):
        found["description"] += (await bot.get_my_description(code)).description
        found["short description"] += (await bot.get_my_short_description(code)).short_description
        for where, scope in PUBLIC_MENUS.items():
            commands = await bot.get_my_commands(scope, code)
            found[f"{where} menu"] += "".join(f" {c.command} {c.description}" for c in commands)
    return found


def identify(settings: Settings, token: str) -> BotAccount:
    async def ask() -> BotAccount:
        async with build(settings, token) as bot:
            public = await _in_public(bot) if settings.disguise else {}
            return BotAccount(bot.username, bool(bot.can_read_all_group_messages), public)

    try:
        return asyncio.run(ask())
    except InvalidToken:
        raise SettingsError(BAD_TOKEN) from None
    except TelegramError as error:
        proxy = proxies.route(settings.api_url)
        way = f"the proxy, {proxy}," if proxy else "the network"
        raise StegaError(
            f"The Bot API didn't answer ({type(error).__name__}). Check {way} and STEGA_API_URL."
        ) from None

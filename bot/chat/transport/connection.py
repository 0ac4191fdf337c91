"""Connects to the Bot API, and receives updates by polling or by webhook."""

import asyncio
import logging
import math
import os
import re
import secrets
import time
from typing import Any
from urllib.parse import urlsplit

from telegram.error import BadRequest, Conflict, InvalidToken, TelegramError
from telegram.ext import Application, Updater

from bot.chat.transport.api import Api
from bot.errors import SettingsError
from bot.settings import Settings
from bot.values import BotAccount
from stega_core import StegaError

log = logging.getLogger(__name__)

App = Application[Any, Any, Any, Any, Any, Any]

UPDATE_KINDS = ["message", "edited_message", "callback_query", "my_chat_member"]
BAD_TOKEN = "Telegram refused the bot token. Copy it again from BotFather, and run `stega init`."


def build(settings: Settings, token: str) -> App:
    os.environ["PTB_TIMEDELTA"] = "1"  # Durations as timedelta, with no warning.
    root, timeout = settings.api_url.rstrip("/"), settings.api_timeout
    builder = Application.builder().token(token).concurrent_updates(4096)
    builder.base_url(f"{root}/bot").base_file_url(f"{root}/file/bot")
    builder.read_timeout(timeout).write_timeout(timeout).pool_timeout(timeout)
    return builder.job_queue(None).build()


def webhook_secret(settings: Settings) -> str:
    """Without a setting, each start makes one and tells Telegram."""
    secret = settings.secret("webhook_secret") or secrets.token_urlsafe(32)
    if not re.fullmatch(r"[\w-]{16,256}", secret, re.ASCII):
        raise SettingsError("STEGA_WEBHOOK_SECRET must be 16 to 256 letters, digits, - or _.")
    return secret


async def listen(updater: Updater, api: Api, settings: Settings) -> None:
    if settings.webhook_url is None:
        await updater.start_polling(
            allowed_updates=UPDATE_KINDS, bootstrap_retries=-1, error_callback=_PollErrors(api)
        )
        return
    secret = webhook_secret(settings)
    try:
        # Tried first, because the library retries a refused address for ever.
        url = settings.webhook_url
        await api.call(
            lambda: api.bot.set_webhook(url, allowed_updates=UPDATE_KINDS, secret_token=secret),
            math.inf,
        )
        await updater.start_webhook(
            listen=settings.webhook_host,
            port=settings.webhook_port,
            url_path=re.escape(urlsplit(url).path),
            webhook_url=url,
            secret_token=secret,
            allowed_updates=UPDATE_KINDS,
            bootstrap_retries=-1,
        )
    except BadRequest as error:
        raise SettingsError(f"Telegram refused STEGA_WEBHOOK_URL: {error.message}.") from None
    except OSError as error:
        raise SettingsError(f"STEGA_WEBHOOK_PORT can't be used: {error.strerror}.") from None


class _PollErrors:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._said_at = -math.inf

    def __call__(self, error: TelegramError) -> None:
        if not isinstance(error, Conflict):
            self._api.report(error)
        elif time.monotonic() - self._said_at > 60:
            self._said_at = time.monotonic()
            log.error(
                "Another program is using this bot token (409 Conflict). Stop it, or give "
                "this instance a token of its own from BotFather."
            )


async def until_revoked(api: Api, settings: Settings) -> None:
    """On a revoked token the library stops polling, and tells nobody."""
    while True:
        await asyncio.sleep(4 * settings.api_timeout)
        try:
            await api.bot.get_me()
        except InvalidToken:
            return
        except TelegramError as error:
            api.report(error)


def identify(settings: Settings, token: str) -> BotAccount:
    async def ask() -> BotAccount:
        async with build(settings, token).bot as bot:
            return BotAccount(bot.username, bool(bot.can_read_all_group_messages))

    try:
        return asyncio.run(ask())
    except InvalidToken:
        raise SettingsError(BAD_TOKEN) from None
    except TelegramError as error:
        raise StegaError(
            f"The Bot API didn't answer ({type(error).__name__}). "
            "Check the network and STEGA_API_URL."
        ) from None

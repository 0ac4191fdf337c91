"""Long polling. The library's own confirms each update as it fetches it, so this one doesn't."""

import asyncio
import json
import logging
import math
import time
from typing import Any
from urllib.parse import urlencode

from telegram.error import Conflict, InvalidToken, TelegramError

from bot.chat.transport import payloads
from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.connection import BAD_TOKEN, UPDATE_KINDS
from bot.chat.transport.payloads import Receive
from bot.errors import SettingsError

log = logging.getLogger(__name__)

_LONG_POLL_SECONDS = 10


class Poller:
    def __init__(self, api: Api, receive: Receive) -> None:
        self._api, self._receive = api, receive
        self._offset, self._complained_at = 0, -math.inf
        self.is_receiving = True

    async def start(self) -> None:
        await self._api.call(self._api.bot.delete_webhook, FOREVER)

    async def run(self) -> None:
        while True:
            try:
                updates = await self._api.call(self._fetch, FOREVER)
            except InvalidToken:
                raise SettingsError(BAD_TOKEN) from None
            except TelegramError as error:
                self._api.report(error)
                await asyncio.sleep(2)
                continue
            if not updates:
                continue
            stored = [payloads.offer(self._receive, update) for update in updates]
            await asyncio.wait(stored, timeout=1)  # In an outage, those behind are still seen.
            for update, storing in zip(updates, stored, strict=True):
                if not storing.done():
                    break
                # One with no number has at least the lowest that was asked for.
                self._offset = (payloads.number_of(update) or self._offset) + 1
            if not any(map(payloads.number_of, updates)):
                await asyncio.sleep(1)  # It may come again, until a later one confirms it.

    async def _fetch(self) -> list[Any]:
        """As plain JSON, so that one update which the library can't parse stops no other."""
        bot, kinds = self._api.bot, json.dumps(UPDATE_KINDS)
        query = urlencode(
            {"offset": self._offset, "timeout": _LONG_POLL_SECONDS, "allowed_updates": kinds}
        )
        wait = _LONG_POLL_SECONDS + self._api.deployment.settings.api_timeout
        try:
            updates = await bot.request.post(
                f"{bot.base_url}/getUpdates?{query}", read_timeout=wait
            )
            if not isinstance(updates, list):
                raise TelegramError("Invalid server response")
        except TelegramError as error:
            if isinstance(error, Conflict) and time.monotonic() > self._complained_at + 60:
                self._complained_at = time.monotonic()
                log.error(
                    "Another program is using this bot token (409 Conflict). Stop it, or give "
                    "this instance a token of its own from BotFather."
                )
            self.is_receiving = False
            raise
        self.is_receiving = True
        return updates

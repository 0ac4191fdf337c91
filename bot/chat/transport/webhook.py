"""The webhook. It answers 200 only for an update that is stored, and Telegram repeats the rest."""

import asyncio
import json
import re
import secrets
from http import HTTPStatus
from urllib.parse import urlsplit

from telegram.error import BadRequest
from tornado.web import Application, RequestHandler

from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.connection import UPDATE_KINDS, Receive
from bot.errors import SettingsError

_WAIT_SECONDS = 5


class Webhook:
    is_receiving = True

    def __init__(self, api: Api, receive: Receive, url: str) -> None:
        self._api, self._receive, self._url = api, receive, url

    async def start(self) -> None:
        """Without a setting, each start makes a secret and tells Telegram."""
        settings, bot = self._api.deployment.settings, self._api.bot
        secret = settings.secret("webhook_secret") or secrets.token_urlsafe(32)
        if not re.fullmatch(r"[\w-]{16,256}", secret, re.ASCII):
            raise SettingsError("STEGA_WEBHOOK_SECRET must be 16 to 256 letters, digits, - or _.")
        path = re.escape(urlsplit(self._url).path.rstrip("/")) + "/?"
        site = Application([(path, _Handler, {"secret": secret, "receive": self._receive})])
        try:
            self._server = site.listen(
                settings.webhook_port, settings.webhook_host, max_body_size=1 << 22
            )
            await self._api.call(
                lambda: bot.set_webhook(
                    self._url, allowed_updates=UPDATE_KINDS, secret_token=secret
                ),
                FOREVER,
            )
        except BadRequest as error:
            raise SettingsError(f"Telegram refused STEGA_WEBHOOK_URL: {error.message}.") from None
        except OSError as error:
            raise SettingsError(f"STEGA_WEBHOOK_PORT can't be used: {error.strerror}.") from None

    async def run(self) -> None:
        try:
            await asyncio.Future()
        finally:
            self._server.stop()
            await self._server.close_all_connections()


class _Handler(RequestHandler):
    def initialize(self, secret: str, receive: Receive) -> None:
        self._secret, self._receive = secret, receive

    async def post(self) -> None:
        self.set_status(await self._take())

    async def _take(self) -> HTTPStatus:
        given = self.request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if not secrets.compare_digest(given.encode(), self._secret.encode()):
            return HTTPStatus.FORBIDDEN
        try:
            update = json.loads(self.request.body)
            update["update_id"] = int(update["update_id"])
        except (KeyError, TypeError, ValueError):
            return HTTPStatus.BAD_REQUEST
        stored, _ = await asyncio.wait([self._receive(update)], timeout=_WAIT_SECONDS)
        return HTTPStatus.OK if stored else HTTPStatus.SERVICE_UNAVAILABLE

"""The webhook. Telegram repeats an update until it is answered with 200.

So that is the answer once an update is stored, or if it never could be. Anyone can reach the port,
so no body is read without the secret, and connections are limited in number and in time.
"""

import asyncio
import logging
import re
import secrets
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from telegram.error import BadRequest
from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.web import Application, RequestHandler, stream_request_body

from bot.chat.transport import payloads
from bot.chat.transport.api import FOREVER, Api
from bot.chat.transport.connection import UPDATE_KINDS
from bot.chat.transport.payloads import Receive
from bot.errors import SettingsError

log = logging.getLogger(__name__)

_WAIT_SECONDS = 5
_HEADER_BYTES, _UPDATE_BYTES = 1 << 14, 1 << 22
_CONNECTIONS = 200
"""Telegram opens at most 40."""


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
        path = urlsplit(self._url).path.rstrip("/")
        # It takes every path, since Tornado's own 404 reads the body first.
        route = (".*", _UpdateHandler, {"path": path, "secret": secret, "receive": self._receive})
        self._server = _WebhookServer(
            Application([route]),
            max_header_size=_HEADER_BYTES,
            idle_connection_timeout=settings.api_timeout,
            body_timeout=settings.api_timeout,
        )
        try:
            self._server.listen(settings.webhook_port, settings.webhook_host)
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


class _WebhookServer(HTTPServer):
    def initialize(self, *args: Any, **options: Any) -> None:
        super().initialize(*args, **options)
        self._streams: list[IOStream] = []

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        """The oldest makes room, so that strangers who stall can't keep Telegram out."""
        self._streams = [*(other for other in self._streams if not other.closed()), stream]
        if len(self._streams) > _CONNECTIONS:
            self._streams.pop(0).close()
        super().handle_stream(stream, address)


@stream_request_body
class _UpdateHandler(RequestHandler):
    def initialize(self, path: str, secret: str, receive: Receive) -> None:
        self._path, self._secret, self._receive = path, secret, receive
        self._body = bytearray()

    def prepare(self) -> None:
        """It runs before the body is read, and an answer from here closes the connection."""
        given = self.request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        if self.request.path.rstrip("/") != self._path:
            self.send_error(HTTPStatus.NOT_FOUND)
        elif not secrets.compare_digest(given.encode(), self._secret.encode()):
            self.send_error(HTTPStatus.FORBIDDEN)

    def data_received(self, chunk: bytes) -> None:
        if len(self._body) <= _UPDATE_BYTES:
            self._body += chunk

    async def post(self) -> None:
        if len(self._body) > _UPDATE_BYTES:
            log.error("An update of over %d bytes was dropped", _UPDATE_BYTES)
            return
        storing = payloads.offer(self._receive, payloads.decode(bytes(self._body)))
        stored, _ = await asyncio.wait([storing], timeout=_WAIT_SECONDS)
        if not stored:
            self.set_status(HTTPStatus.SERVICE_UNAVAILABLE)

"""The Bot API over HTTP, on loopback."""

import json
import re
import socket
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from tornado.httputil import HTTPFile, parse_body_arguments

from bot.sandbox import wire
from bot.sandbox.api import MethodCall
from bot.sandbox.errors import ApiError, BadRequest, TooManyRequests
from bot.sandbox.faults import Fault, FaultRule, Faults
from bot.sandbox.flood import FloodLimits
from bot.sandbox.params import Params
from bot.sandbox.state import Attachment, Call
from bot.sandbox.world import World

_ROUTE = re.compile(r"/(?P<file>file/)?bot(?P<token>[^/]+)/(?P<rest>.+)")
_JSON = "application/json"
_UNANSWERED = (Fault.TIMEOUT, Fault.TIMEOUT_ARRIVED, Fault.DISCONNECT, Fault.DISCONNECT_ARRIVED)


class ApiServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, port: int, world: World, faults: Faults, flood: FloodLimits) -> None:
        super().__init__(("127.0.0.1", port), _ApiHandler)
        self.world, self.faults, self.flood = world, faults, flood
        self.connections: set[socket.socket] = set()

    def stop(self) -> None:
        """Stop listening, and cut the connections that clients keep open."""
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A killed bot hangs up.
            super().handle_error(request, client_address)


class _ApiHandler(BaseHTTPRequestHandler):
    server: ApiServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing: each path holds a token."""

    def do_GET(self) -> None:
        self.do_POST()

    def do_POST(self) -> None:
        world = self.server.world
        params = self._params()
        route = _ROUTE.fullmatch(unquote(urlsplit(self.path).path))
        if route is None:
            return self._reply(*_refusal(ApiError(404, "Not Found")))
        with world.changing():
            bot = next((bot for bot in world.bots if bot.token == route["token"]), None)
        if bot is None:
            return self._reply(*_refusal(ApiError(401, "Unauthorized")))

        call = Call(bot, "download" if route["file"] else route["rest"], params.values)
        with world.changing():
            world.calls.append(call)
            rule = self.server.faults.strike(call)
            fault = rule.fault if rule else None
            if fault is None or fault.arrives:
                answer = self._answer(call, route["rest"], params)
            if rule:
                answer = _failure(rule)
            answered = fault not in _UNANSWERED
            call.status = answer[0] if answered else None
        if answered:
            return self._reply(*answer)
        if fault in (Fault.TIMEOUT, Fault.TIMEOUT_ARRIVED):
            with suppress(OSError):
                self.connection.recv(1)  # Returns when the caller hangs up.
        self.close_connection = True

    def _answer(self, call: Call, path: str, params: Params) -> tuple[int, str, bytes]:
        world = self.server.world
        if call.method == "download":
            served = {} if world.local_files else world.files
            file = served.get((call.bot, path.rpartition("/")[2]))
            return (
                (200, file.mime_type, file.data) if file else _refusal(ApiError(404, "Not Found"))
            )
        try:
            result = MethodCall(world, self.server.flood, call.bot, params).answer(call.method)
        except ApiError as error:
            return _refusal(error)
        return 200, _JSON, json.dumps({"ok": True, "result": result}).encode()

    def _params(self) -> Params:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionAbortedError
        content_type = self.headers.get("Content-Type", "")
        values = dict(parse_qsl(urlsplit(self.path).query))
        if content_type.startswith(_JSON):
            given = json.loads(body or b"{}").items()
            return Params(
                values | {k: v if isinstance(v, str) else json.dumps(v) for k, v in given}
            )
        fields: dict[str, list[bytes]] = {}
        files: dict[str, list[HTTPFile]] = {}
        parse_body_arguments(content_type, body, fields, files)
        uploads = {
            name: Attachment("document", file.body, file.filename, file.content_type)
            for name, (file, *_) in files.items()
        }
        return Params(values | {name: given[0].decode() for name, given in fields.items()}, uploads)

    def _reply(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _failure(rule: FaultRule) -> tuple[int, str, bytes]:
    if rule.fault is Fault.FLOOD:
        return _refusal(TooManyRequests(rule.retry_after))
    if rule.fault is Fault.UNRESOLVED_HOST:
        reason = "bad webhook: Failed to resolve host: Temporary failure in name resolution"
        return _refusal(BadRequest(reason))
    return 502, "text/html", b"<html><title>502 Bad Gateway</title></html>"


def _refusal(error: ApiError) -> tuple[int, str, bytes]:
    body = {"ok": False, "error_code": error.status, "description": error.description}
    return (
        error.status,
        _JSON,
        json.dumps(body | wire.present(parameters=error.parameters)).encode(),
    )

"""Serves a site from memory, to this machine only. It keeps no log."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import PurePosixPath

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler

from bot.web.policy import policy_for
from bot.web.site import Content

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".json": "application/json",
    ".webmanifest": "application/manifest+json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".bin": "application/octet-stream",
}
_FRAMES = "frame-ancestors 'self' https://web.telegram.org"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _SiteHandler(RequestHandler):
    def initialize(self, site: Mapping[str, Content]) -> None:
        self._site = site

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def get(self) -> None:
        name = self.request.path.removeprefix("/") or "index.html"
        if (content := self._site.get(name)) is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.set_header("Content-Type", _TYPES[PurePosixPath(name).suffix])
        body = b"".join(content)
        policy = policy_for(body if name.endswith(".html") else b"")
        self.set_header("Content-Security-Policy", f"{policy}; {_FRAMES}")
        self.write(body)

    head = get

    def log_exception(self, *_: object) -> None:
        """Tornado's would quote the address."""


@asynccontextmanager
async def serving(site: Mapping[str, Content], port: int) -> AsyncIterator[str]:
    """Gives the site's address. Port 0 is any free one."""
    [socket] = bind_sockets(port, "127.0.0.1")
    route = (".*", _SiteHandler, {"site": site})
    server = HTTPServer(Application([route], log_function=lambda _: None))
    server.add_socket(socket)
    try:
        yield f"http://127.0.0.1:{socket.getsockname()[1]}/"
    finally:
        server.stop()
        await server.close_all_connections()

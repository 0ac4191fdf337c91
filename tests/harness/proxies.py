"""A SOCKS 5 proxy and an HTTP one, which ask for a password and reach only the ports given."""

import base64
import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

USER, PASSWORD = "ann", "marker-proxy-password"


class _Relay(StreamRequestHandler):
    timeout, rbufsize = 60, 0

    def handle(self):
        with suppress(OSError, ValueError):
            port, agreed, first = self.negotiate()
            if port not in self.server.ports:
                return
            self.server.reached.append(port)
            with socket.create_connection(("127.0.0.1", port), self.timeout) as far:
                self.wfile.write(agreed)
                far.sendall(first)
                other = {far: self.connection, self.connection: far}
                while ready := select.select(list(other), [], [], self.timeout)[0]:
                    if not (data := ready[0].recv(1 << 16)):
                        return
                    other[ready[0]].sendall(data)


class _Socks(_Relay):
    def counted(self):
        return self.rfile.read(int.from_bytes(self.rfile.read(1)))

    def negotiate(self):
        self.rfile.read(1)
        self.counted()
        self.wfile.write(b"\5\2")
        self.rfile.read(1)
        if (self.counted().decode(), self.counted().decode()) != (USER, PASSWORD):
            self.wfile.write(b"\1\1")
            raise ValueError
        self.wfile.write(b"\1\0")
        self.rfile.read(4) if self.rfile.read(4).endswith(b"\1") else self.counted()
        return int.from_bytes(self.rfile.read(2)), b"\5\0\0\1" + bytes(6), b""


class _Http(_Relay):
    def negotiate(self):
        first = self.rfile.readline()
        method, target, _ = first.decode().split()
        headers = b""
        while (line := self.rfile.readline()).strip():
            headers += line
        if base64.b64encode(f"{USER}:{PASSWORD}".encode()) not in headers:
            self.wfile.write(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
            raise ValueError
        if method == "CONNECT":
            return urlsplit(f"//{target}").port, b"HTTP/1.1 200 OK\r\n\r\n", b""
        address = urlsplit(target)
        first = first.replace(f"http://{address.netloc}".encode(), b"")
        return address.port, b"", first + headers + b"Connection: close\r\n\r\n"


@contextmanager
def proxy(scheme, *ports):
    """Its `reached` lists the port of each connection that it passed on."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Http if scheme == "http" else _Socks) as server:
        server.daemon_threads, server.ports, server.reached = True, ports, []
        server.shown = f"127.0.0.1:{server.server_address[1]}"
        server.url = f"{scheme}://{USER}:{PASSWORD}@{server.shown}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

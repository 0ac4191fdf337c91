"""Loopback ports for servers that other processes start."""

import socket
import sys

_held: list[socket.socket] = []


def reserve_port() -> int:
    """A port that stays free for its server, even between that server's restarts.

    Linux gives a bound port to nobody by chance, yet lets a server listen on it by name.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port: int = holder.getsockname()[1]
    if sys.platform == "linux":
        _held.append(holder)
    else:
        holder.close()
    return port

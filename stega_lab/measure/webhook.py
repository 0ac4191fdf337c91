"""A webhook bot's memory while 100 strangers each stall in the middle of a 4 MB body.

python -m stega_lab.measure.webhook
"""

import re
import socket
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.harness.deployment import standalone


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return round(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024 / 1e6)


if __name__ == "__main__":
    with standalone() as (deployment, _), ExitStack() as stack:
        process = deployment.bot(deployment.sandbox.add_bot("a_bot"), webhook=True)
        address, before = ("127.0.0.1", process.settings["webhook_port"]), megabytes(process)
        head = b"POST /telegram HTTP/1.1\r\nHost: a\r\nContent-Length: 4000000\r\n\r\n"
        for _ in range(100):
            link = stack.enter_context(socket.create_connection(address, timeout=30))
            with suppress(ConnectionError):
                link.sendall(head + bytes(3_999_999))
        time.sleep(3)
        print(f"{before} MB before, and {megabytes(process)} MB with the strangers")

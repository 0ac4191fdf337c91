"""SIGINT and SIGTERM as an event, with a deadline."""

import asyncio
import os
import signal
import threading
from collections.abc import Coroutine
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def interrupt_on_signals() -> None:
    """Either one raises KeyboardInterrupt, even in a background job, which ignores SIGINT."""
    for number in _SIGNALS:
        signal.signal(number, signal.default_int_handler)


class Stop(asyncio.Event):
    """The first signal sets it, and the process ends within `seconds`, whatever it is waiting for.

    The second ends it at once. Neither loses anything, since all work is recorded.
    """

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds_to_work = seconds - min(seconds / 3, 3)
        loop = asyncio.get_running_loop()
        deadline = threading.Timer(max(seconds - 0.5, 0.5), os._exit, [0])
        deadline.daemon = True

        def handle(*_: object) -> None:
            for number in _SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            deadline.start()
            loop.call_soon_threadsafe(self.set)

        for number in _SIGNALS:
            signal.signal(number, handle)

    async def unless_asked(self, work: Coroutine[Any, Any, object]) -> bool:
        """Runs the work, and says whether it came to its end."""
        working, asked = asyncio.create_task(work), asyncio.create_task(self.wait())
        await asyncio.wait([working, asked], return_when=asyncio.FIRST_COMPLETED)
        asked.cancel()
        if working.cancel():
            return False
        working.result()
        return True

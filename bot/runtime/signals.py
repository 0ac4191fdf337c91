"""SIGINT and SIGTERM as an event."""

import asyncio
import signal


def stop_signal() -> asyncio.Event:
    """The first signal sets it. The second stops the process at once, which loses nothing."""
    loop, event = asyncio.get_running_loop(), asyncio.Event()
    numbers = (signal.SIGINT, signal.SIGTERM)

    def handle(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(event.set)

    for number in numbers:
        signal.signal(number, handle)
    return event

"""`stega demo`: two real bot instances on one database, in a chat on this machine alone."""

import signal
import sys

from bot.demo import script
from bot.demo.stage import open_stage
from bot.demo.terminal import Terminal
from bot.sandbox.process import ProcessFailed
from bot.settings import Settings
from stega_core import StegaError


def run(settings: Settings, *, interactive: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # So that the bots are stopped too.
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        with open_stage(settings) as stage:
            if interactive:
                Terminal(stage).run()
            else:
                script.play(stage)
    except (ProcessFailed, TimeoutError) as error:
        raise StegaError(f"The demo failed. {error}") from None

"""Logs that say what happened, and never what was hidden.

Libraries put tokens, whole updates and SQL parameters in their log arguments and their exceptions'
messages. So neither is ever printed: a library's record keeps its template, and an exception its
type and frames.
"""

import logging
import re
import sys
import threading
import traceback

from stega_core import StegaError

_OURS = ("bot", "stega_core")
_TOKEN = re.compile(r"\d{3,}(:|%3A)[\w-]{20,}")


def describe(error: BaseException) -> str:
    """Only this project's own messages are known to hold no user data."""
    return str(error) if isinstance(error, StegaError) else type(error).__name__


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.partition(".")[0] in _OURS
        text = record.getMessage() if ours else str(record.msg).partition("\n")[0]
        if record.exc_info and (error := record.exc_info[1]):
            frames = "".join(traceback.format_tb(error.__traceback__))
            text += f"\n{frames}{describe(error)}"
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {text}"
        return _TOKEN.sub("<token>", line)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
    # It logs a traceback for the HTML page of each 502, which is reported where it is retried.
    logging.getLogger("telegram.request").setLevel(logging.CRITICAL)
    log = logging.getLogger(__name__)
    sys.excepthook = lambda _, error, __: log.critical("Unexpected failure", exc_info=error)
    threading.excepthook = lambda hook: log.critical("A thread failed", exc_info=hook.exc_value)

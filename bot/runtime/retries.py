"""The one policy for trying a call again, as arguments for tenacity."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from tenacity import RetryCallState, retry_if_exception, stop_before_delay, wait_exponential

database_patience = ContextVar("patience", default=math.inf)


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """How long a query waits out an outage in this block. Elsewhere it waits for ever."""
    token = database_patience.set(seconds)
    try:
        yield
    finally:
        database_patience.reset(token)


def policy(
    may_pass: Callable[[BaseException], bool], seconds: float, report: Callable[[Any], object]
) -> dict[str, Any]:
    """Backs off for up to `seconds`, or as an error's `retry_after` asks, and reports each wait."""

    def error(state: RetryCallState) -> BaseException | None:
        return state.outcome.exception() if state.outcome else None

    def wait(state: RetryCallState) -> float:
        asked: timedelta | None = getattr(error(state), "retry_after", None)
        return asked.total_seconds() if asked else wait_exponential(0.25, max=2)(state)

    return {
        "retry": retry_if_exception(may_pass),
        "stop": stop_before_delay(seconds),
        "wait": wait,
        "before_sleep": lambda state: report(error(state)),
        "reraise": True,
    }

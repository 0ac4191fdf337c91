"""Decodes what Telegram sends, and takes in updates so that no bad one holds up the others."""

import asyncio
import json
import logging
import re
from collections.abc import Callable
from typing import Any

log = logging.getLogger(__name__)

Receive = Callable[[dict[str, Any]], asyncio.Future[bool]]
"""Takes an update, as often as it comes. The future is done once Telegram may forget it."""

_DEPTH = 64
_DIGITS = 18  # What always fits in 64 bits.
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


def decode(payload: bytes) -> dict[str, Any] | None:
    """None unless it is a JSON object. A value that is too deep or too large becomes null."""
    try:
        found = json.loads(
            _shallow(payload.decode(errors="replace")),
            parse_int=lambda digits: int(digits) if len(digits) <= _DIGITS else None,
        )
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def _shallow(text: str) -> str:
    """Python's parser gives up on deep nesting, and with it on every update in the answer."""
    kept, start, depth = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
            if depth == _DEPTH:
                kept += [text[start : token.start()], "null"]
        elif token[0] in ("]", "}"):
            if depth == _DEPTH:
                start = token.end()
            depth -= 1
    return "".join(kept) + (text[start:] if depth < _DEPTH else "")


def number_of(update: object) -> int | None:
    number = update.get("update_id") if isinstance(update, dict) else None
    return number if type(number) is int and number > 0 else None


def offer(receive: Receive, update: Any) -> asyncio.Future[bool]:
    """One that can't be taken in counts as done, since it would be no better the next time."""
    try:
        if number_of(update) and _texts_are_strings(update):
            return receive(update)
        log.error("An update was dropped, since it is malformed")
    except Exception:
        log.exception("An update was dropped, since it can't be read")
    dropped: asyncio.Future[bool] = asyncio.Future()
    dropped.set_result(False)
    return dropped


def _texts_are_strings(update: dict[str, Any]) -> bool:
    """Any other would be joined to the sound message before it, and spoil that too."""
    messages = (update.get(kind) for kind in ("message", "edited_message"))
    return all(
        isinstance(message.get(field), str | None)
        for message in messages
        if isinstance(message, dict)
        for field in ("text", "caption")
    )

"""Unpacks a secret of format 1 or 2, whose model sees each example as a turn of a chat."""

from collections.abc import Callable
from itertools import count

from stega_core.coders.interval import Bounds, Point
from stega_core.errors import UnreadableSecret
from stega_core.limits import MAX_SECRET_BYTES
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.packing import CONTEXTS, Contents, bounds_for, feed_at

_REQUEST = "Write private text messages, one at a time."


def unpack(modes: Bounds, model: Model, packed: bytes, tick: Callable[[], object]) -> Job[Contents]:
    """`modes` is the first choice: each context, and last (a first byte of 0xFF) raw bytes."""
    if packed.startswith(b"\xff"):
        body = packed.rstrip(b"\0")
        return _bounded(body[1:-1] if body.endswith(b"\x80") else b"")
    point, template, tokens = Point(packed, lambda bits: 0), model.template, list[int]()
    turns = _REQUEST, *list(CONTEXTS.values())[point.choose(modes)]
    prefix = (*template.before, *(t for text in turns for t in model.encode(text) + template.after))
    for start in count():
        token = point.choose(bounds_for((yield feed_at(prefix, tokens, start, 1))[0]))
        if token == template.end or start > MAX_SECRET_BYTES:  # A token is at least one byte.
            break
        tokens.append(token)
        tick()
    return _bounded(model.decode(tokens).encode())


def _bounded(secret: bytes) -> Contents:
    if not 0 < len(secret) <= MAX_SECRET_BYTES:
        raise UnreadableSecret
    return Contents(secret)

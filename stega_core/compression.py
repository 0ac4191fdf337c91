"""Packs a secret with the story's own coder, run the other way: its tokens give the bits."""

from collections.abc import Callable
from itertools import count

from stega_core.coders.interval import Bounds, Interval, Point, bounds_of
from stega_core.errors import UnreadableSecret
from stega_core.limits import MAX_SECRET_BYTES
from stega_core.model import Model
from stega_core.model.arithmetic import Floats, odds
from stega_core.model.engine import PASS_TOKENS, Feed, Job

_RAW = b"\xff"
_MODES: Bounds = [0, 255, 256]
"""The first choice: the model, or (a first byte of 0xFF) raw bytes."""

_REQUEST = "Write private text messages, one at a time."
_EXAMPLES = (
    "Can you pick me up after work?",
    "don't tell anyone, but we sold the house",
    "The PIN is 7305.",
)

_WINDOW = 512
_OVERLAP = 32
"""Each window of tokens is a new sequence that recalls only this many, so time stays linear."""

_STEPS = ((32, 4), (64, 8), (256, 16))


def padded_size(size: int) -> int:
    """Sizes come in steps, so that a story's length says less about its secret."""
    step = next((step for limit, step in _STEPS if size <= limit), 32)
    return max(8, size + -size % step)


def finely_padded_size(size: int) -> int:
    """Format 2's steps. Each byte of padding costs a small secret nearly three words."""
    return max(4, size + size % 2) if size <= 32 else padded_size(size)


def _feed(model: Model, tokens: list[int], start: int, rows: int) -> Feed:
    """Asks for the logits that predict `rows` tokens from `start` on, all in one window."""
    end = start + rows - 1
    if start % _WINDOW:
        return Feed(tokens[start - 1 : end], rows)
    *fixed, last = [
        *model.template.before,
        *(t for text in (_REQUEST, *_EXAMPLES) for t in model.encode(text) + model.template.after),
    ]
    return Feed([last, *tokens[max(start - _OVERLAP, 0) : end]], rows, prefix=tuple(fixed))


def _bounds(logits: Floats) -> Bounds:
    return bounds_of(odds(logits, 1.0))


def pack(
    model: Model,
    secret: bytes,
    size: Callable[[int], int] = padded_size,
    tick: Callable[[], object] = lambda: None,
) -> Job[bytes]:
    def padded(packed: bytes) -> bytes:
        return packed.ljust(size(len(packed)), b"\0")

    raw = padded(_RAW + secret + b"\x80")
    tokens = model.encode(secret.decode(errors="replace"))
    if model.template.end in tokens or model.decode(tokens).encode() != secret:
        return raw
    tokens.append(model.template.end)
    interval = Interval().narrow(_MODES, 0)
    for start in range(0, len(tokens), PASS_TOKENS):
        chunk = tokens[start : start + PASS_TOKENS]
        logits = yield _feed(model, tokens, start, len(chunk))
        for index, token in enumerate(chunk):
            interval = interval.narrow(_bounds(logits[index]), token)
        del logits  # Megabytes, which would otherwise wait out the other jobs' passes.
        tick()
        if len(interval.shortest_bytes()) >= len(raw):
            return raw
    return min(raw, padded(interval.shortest_bytes()), key=len)


def unpack(model: Model, packed: bytes, tick: Callable[[], object] = lambda: None) -> Job[bytes]:
    """Only for bytes that have been authenticated. Even so, the output is bounded."""
    if packed.startswith(_RAW):
        body = packed.rstrip(b"\0")
        if not body.endswith(b"\x80"):
            raise UnreadableSecret
        return _bounded(body[1:-1])
    point = Point(packed, lambda bits: 0)
    point.choose(_MODES)
    tokens: list[int] = []
    for start in count():
        token = point.choose(_bounds((yield _feed(model, tokens, start, 1))[0]))
        if token == model.template.end:
            break
        if start == MAX_SECRET_BYTES:  # A token is at least one byte.
            raise UnreadableSecret
        tokens.append(token)
        tick()
    return _bounded(model.decode(tokens).encode())


def _bounded(secret: bytes) -> bytes:
    if not 0 < len(secret) <= MAX_SECRET_BYTES:
        raise UnreadableSecret
    return secret

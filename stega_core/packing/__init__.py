"""Packs a secret with the story's own coder, run the other way: its tokens give the bits."""

import json
import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from itertools import count
from typing import NamedTuple

from stega_core.coders.interval import Bounds, Interval, Point, bounds_of
from stega_core.errors import UnreadableSecret
from stega_core.limits import MAX_SECRET_BYTES
from stega_core.model import Model
from stega_core.model.arithmetic import Floats, odds
from stega_core.model.engine import PASS_TOKENS, Feed, Job

_RAW = b"\xff"
_REQUEST = "Write private text messages, one at a time."
CONTEXTS: dict[str, list[str]] = json.loads((files(__name__) / "contexts.json").read_bytes())
"""For each language, the messages that the model sees before a secret. English is first."""

ENGLISH_WORDS = (
    "a also am an and are at be but come die do for go have he hotel i if in is it me my no not "
    "of on or our pass pin she so that the they this to was we will with you your"
)
"""They count for English, whose context is too short to have them."""
SIGN = re.compile("[a-z]+|[\xa1-\u1fff\u3040-\u9fff]")
"""What tells languages apart: words in ASCII, and single letters beyond it."""

_WINDOW = 512
_OVERLAP = 32
"""Each window of tokens is a new sequence that recalls only this many, so time stays linear."""


def padded_size(size: int) -> int:
    """Sizes come in steps, so that a story's length says less about its secret."""
    step = 2 if size <= 32 else 4 if size <= 64 else 16 if size <= 256 else 32
    return max(4, size + -size % step)


class Packing(NamedTuple):
    contexts: Sequence[Sequence[str]]
    modes: Bounds
    """The first choice: each context, and last (a first byte of 0xFF) raw bytes."""


BY_LANGUAGE = Packing(list(CONTEXTS.values()), [0, *range(237, 256, 2), 256])


def _likeliest(packing: Packing, text: str) -> int:
    """The context that shares most with a text. No reader depends on the guess."""
    signs = SIGN.findall(text[:_WINDOW].lower())
    known = [set(SIGN.findall(" ".join(context).lower())) for context in packing.contexts]
    known[0].update(ENGLISH_WORDS.split())
    return max(range(len(known)), key=lambda mode: sum(sign in known[mode] for sign in signs))


def _feed(model: Model, context: Sequence[str], tokens: list[int], start: int, rows: int) -> Feed:
    """Asks for the logits that predict `rows` tokens from `start` on, all in one window."""
    end = start + rows - 1
    if start % _WINDOW:
        return Feed(tokens[start - 1 : end], rows)
    fixed = (
        *model.template.before,
        *(t for text in (_REQUEST, *context) for t in model.encode(text) + model.template.after),
    )
    return Feed(tokens[max(start - _OVERLAP, 0) : end], rows, prefix=fixed)


def _bounds(logits: Floats) -> Bounds:
    return bounds_of(odds(logits, 1.0))


def pack(model: Model, secret: bytes, tick: Callable[[], object] = lambda: None) -> Job[bytes]:
    packing = BY_LANGUAGE

    def padded(packed: bytes) -> bytes:
        return packed.ljust(padded_size(len(packed)), b"\0")

    best, text = padded(_RAW + secret + b"\x80"), secret.decode(errors="replace")
    tokens = model.encode(text)
    if model.template.end in tokens or model.decode(tokens).encode() != secret:
        return best
    tokens.append(model.template.end)
    guess = _likeliest(packing, text)
    # A few words in Latin letters can mislead the guess, and cost little to try both ways.
    doubtful = len(tokens) <= PASS_TOKENS and 2 * len(secret) < 3 * len(text)
    for mode in sorted({0, guess} if doubtful else {guess}):
        interval = Interval().narrow(packing.modes, mode)
        for start in range(0, len(tokens), PASS_TOKENS):
            chunk = tokens[start : start + PASS_TOKENS]
            logits = yield _feed(model, packing.contexts[mode], tokens, start, len(chunk))
            for index, token in enumerate(chunk):
                interval = interval.narrow(_bounds(logits[index]), token)
            del logits  # Megabytes, which would otherwise wait out the other jobs' passes.
            tick()
            if len(interval.shortest_bytes()) >= len(best):
                break
        else:
            best = min(best, padded(interval.shortest_bytes()), key=len)
    return best


def unpack(
    model: Model,
    packed: bytes,
    tick: Callable[[], object] = lambda: None,
    packing: Packing = BY_LANGUAGE,
) -> Job[bytes]:
    """Only for bytes that have been authenticated. Even so, the output is bounded."""
    if packed.startswith(_RAW):
        body = packed.rstrip(b"\0")
        if not body.endswith(b"\x80"):
            raise UnreadableSecret
        return _bounded(body[1:-1])
    point = Point(packed, lambda bits: 0)
    context = packing.contexts[point.choose(packing.modes)]
    tokens: list[int] = []
    for start in count():
        token = point.choose(_bounds((yield _feed(model, context, tokens, start, 1))[0]))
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

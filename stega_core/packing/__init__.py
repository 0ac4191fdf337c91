"""Packs a secret with the story's own coder, run the other way: its tokens give the bits."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from stega_core.coders.interval import Bounds, Interval, Point, bounds_of
from stega_core.errors import UnreadableSecret
from stega_core.limits import MAX_SECRET_BYTES
from stega_core.model import Model
from stega_core.model.arithmetic import Floats, odds
from stega_core.model.engine import PASS_TOKENS, Feed, Job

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

SMALLEST = 3
"""In bytes, so that "yes" and "no" are as long."""
_HEADING = "Private text messages:\n"
_KNOWN = {code: set(SIGN.findall(" ".join(lines).lower())) for code, lines in CONTEXTS.items()}
_KNOWN["en"].update(ENGLISH_WORDS.split())

_FIELDS = bounds_of([44, 15, 4, 1])
"""The secret alone; with a sender; with a name; with both."""
_MODES = bounds_of([106, *[2] * 9, 4])
"""Each context, and last raw bytes."""
_RAW = len(CONTEXTS)
_LENGTHS = bounds_of(MAX_SECRET_BYTES // np.arange(1, MAX_SECRET_BYTES + 1))
_BYTES = list(range(257))
_GOES_ON = bounds_of([7, 1])
"""After a line break: the text ends, or it goes on."""


@dataclass(frozen=True, repr=False)
class Contents:
    secret: bytes
    sender: str | None = None
    name: str | None = None
    """Of a file."""


def padded_size(size: int) -> int:
    """Large sizes come in steps. A small one is blurred more by its story than a step would."""
    step = 1 if size <= 32 else 4 if size <= 64 else 16 if size <= 256 else 32
    return max(SMALLEST, size + -size % step)


def language_of(text: str) -> str:
    """The one whose context shares most with a text."""
    signs = SIGN.findall(text[:_WINDOW].lower())
    return max(_KNOWN, key=lambda code: sum(sign in _KNOWN[code] for sign in signs))


def feed_at(prefix: tuple[int, ...], tokens: list[int], start: int, rows: int) -> Feed:
    """Asks for the logits that predict `rows` tokens from `start` on, all in one window."""
    end = start + rows - 1
    if start % _WINDOW:
        return Feed(tokens[start - 1 : end], rows)
    return Feed(tokens[max(start - _OVERLAP, 0) : end], rows, prefix=prefix)


def bounds_for(logits: Floats) -> Bounds:
    return bounds_of(odds(logits, 1.0))


def _prefix(model: Model, mode: int) -> tuple[int, ...]:
    lines = "".join(f"- {line}\n" for line in list(CONTEXTS.values())[mode])
    return tuple(model.encode(f"{_HEADING}{lines}-"))


def _ends_line(model: Model, token: int) -> bool:
    return model.decode([token]).endswith("\n")


def pack(model: Model, contents: Contents, tick: Callable[[], object] = lambda: None) -> Job[bytes]:
    interval = Interval().narrow(_FIELDS, bool(contents.sender) + 2 * bool(contents.name))
    for field in filter(None, [contents.sender, contents.name]):
        interval = yield from _narrowed(model, interval, field.encode(), tick)
    packed = (yield from _narrowed(model, interval, contents.secret, tick)).shortest_bytes()
    return packed.ljust(padded_size(len(packed)), b"\0")


def _narrowed(
    model: Model, before: Interval, data: bytes, tick: Callable[[], object]
) -> Job[Interval]:
    """After one field, in the shortest of the forms that are tried."""
    best = before.narrow(_MODES, _RAW).narrow(_LENGTHS, len(data) - 1)
    for byte in data:
        best = best.narrow(_BYTES, byte)
    text = data.decode(errors="replace")
    tokens = model.encode(f" {text}\n")
    if model.decode(tokens).encode() != b" " + data + b"\n":
        return best
    guess = list(CONTEXTS).index(language_of(text))
    # A few words in Latin letters can mislead the guess, and cost little to try both ways.
    doubtful = len(tokens) <= PASS_TOKENS and 2 * len(data) < 3 * len(text)
    for mode in sorted({0, guess} if doubtful else {guess}):
        interval, prefix = before.narrow(_MODES, mode), _prefix(model, mode)
        for start in range(0, len(tokens), PASS_TOKENS):
            chunk = tokens[start : start + PASS_TOKENS]
            logits = yield feed_at(prefix, tokens, start, len(chunk))
            for index, token in enumerate(chunk):
                interval = interval.narrow(bounds_for(logits[index]), token)
                if _ends_line(model, token):
                    interval = interval.narrow(_GOES_ON, int(start + index + 1 < len(tokens)))
            del logits  # Megabytes, which would otherwise wait out the other jobs' passes.
            tick()
            if interval.carried >= best.carried:
                break
        else:
            best = interval
    return best


def unpack(model: Model, packed: bytes, tick: Callable[[], object] = lambda: None) -> Job[Contents]:
    """Only for bytes that have been authenticated. Even so, the output is bounded."""
    point = Point(packed, lambda bits: 0)
    has_name, has_sender = divmod(point.choose(_FIELDS), 2)
    sender = (
        (yield from _field(model, point, tick)).decode(errors="replace") if has_sender else None
    )
    name = (yield from _field(model, point, tick)).decode(errors="replace") if has_name else None
    return Contents((yield from _field(model, point, tick)), sender, name)


def _field(model: Model, point: Point, tick: Callable[[], object]) -> Job[bytes]:
    if (mode := point.choose(_MODES)) == _RAW:
        return bytes(point.choose(_BYTES) for _ in range(point.choose(_LENGTHS) + 1))
    prefix, tokens = _prefix(model, mode), list[int]()
    for start in range(MAX_SECRET_BYTES + 2):  # A token is at least one byte.
        tokens.append(point.choose(bounds_for((yield feed_at(prefix, tokens, start, 1))[0])))
        tick()
        if _ends_line(model, tokens[-1]) and not point.choose(_GOES_ON):
            if 0 < len(data := model.decode(tokens).encode()[1:-1]) <= MAX_SECRET_BYTES:
                return data
            break
    raise UnreadableSecret

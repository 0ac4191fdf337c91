"""What both kinds of story share: packing, cutting into parts, progress and second attempts."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from stega_core.coders.embedding import Embedder
from stega_core.compression import pack, unpack
from stega_core.errors import WritingFailed
from stega_core.limits import MAX_STORY_CHARS
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.request import Begin, Request
from stega_core.story import layout
from stega_core.story.format import Format
from stega_core.story.pen import Stuck

T = TypeVar("T")

Progress = Callable[[float], object]
"""Gets the share of the work done, mostly on the engine's thread. Raising cancels the call."""

ATTEMPTS = 20

_LONG_SECRET = 256
_LONG_PACKED = 64
"""In bytes. The engine lets other calls go before the work on a longer one."""


class Meter:
    """Turns each part's progress into one figure that never falls."""

    def __init__(self, report: Progress | None) -> None:
        self._report = report
        self._done: dict[int, float] = {}
        self._embedders: dict[int, Embedder] = {}
        self._share = 0.0
        self.parts = 1

    def tick(self) -> None:
        if self._report:
            self._done |= {part: embedder.fraction for part, embedder in self._embedders.items()}
            share = 0.95 * sum(self._done.values()) / self.parts  # The ending takes the rest.
            self._share = max(self._share, min(share, 0.95))
            self._report(self._share)

    def watch(self, part: int, embedder: Embedder) -> None:
        self._embedders[part] = embedder

    def reach(self, part: int) -> None:
        self._done[part] = 1
        self.tick()

    def finish(self) -> None:
        if self._report:
            self._report(1.0)


def packed_parts(
    model: Model, request: Request, meter: Meter, size: int | None = None
) -> list[bytes]:
    """The packed secret in even pieces, each of `size` bytes or else small enough for one story."""
    request.language.check(model)
    meter.tick()
    job = pack(model, request.secret, meter.tick, request.form.packing)
    [packed] = model.engine.run([job], long=len(request.secret) > _LONG_SECRET)
    meter.parts = count = -(-len(packed) // (size or request.profile.part_bytes))
    packed = packed.ljust(count * (size or 0), b"\0")
    cuts = [len(packed) * index // count for index in range(count + 1)]
    return [packed[start:end] for start, end in pairwise(cuts)]


def unpacked(model: Model, form: Format, packed: bytes, meter: Meter) -> bytes:
    [secret] = model.engine.run(
        [unpack(model, packed, meter.tick, form.packing)], long=len(packed) > _LONG_PACKED
    )
    return secret


def laid_out(form: Format, begin: Begin, line: str) -> str:
    """A story as it is shown, which must fold back to `line`."""
    shown = begin.typed + line[len(begin.coded) :]
    text = layout.paragraphs(shown, form.manner.fewest_paragraphs, len(begin.typed.split()))
    if len(text) > MAX_STORY_CHARS or not form.fold(text).endswith(line):
        raise Stuck
    return text


def attempt(job: Job[T]) -> Job[T | None]:
    try:
        return (yield from job)
    except Stuck:
        return None


def write_parts(
    model: Model,
    request: Request,
    pieces: Sequence[bytes],
    meter: Meter,
    write: Callable[[int], Job[T]],
    only: int | None = None,
) -> list[T]:
    """Calls `write` for each part until it gives a story. No part waits for another's attempts."""
    wanted = range(len(pieces)) if only is None else [only]
    stories: dict[int, T] = {}

    def check_unpacking() -> Job[None]:
        """It runs beside the writing, in the same passes."""
        packed, packing = b"".join(pieces), request.form.packing
        if (yield from unpack(model, packed, meter.tick, packing)) != request.secret:
            raise WritingFailed(cause="packing")

    def persist(part: int) -> Job[None]:
        for _ in range(ATTEMPTS):
            if (story := (yield from attempt(write(part)))) is not None:
                stories[part] = story
                return
        raise WritingFailed

    long = sum(len(pieces[part]) for part in wanted) > _LONG_PACKED
    model.engine.run([check_unpacking(), *map(persist, wanted)], long=long)
    meter.finish()
    return [stories[part] for part in wanted]

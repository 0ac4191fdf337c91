"""What both kinds of story share: packing, cutting into parts, progress and second attempts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

from stega_core.coders.embedding import Embedder
from stega_core.compression import pack, unpack
from stega_core.errors import WritingFailed
from stega_core.format import Format
from stega_core.model import Model
from stega_core.model.engine import Job
from stega_core.story.profiles import Profile
from stega_core.story.writer import Stuck

T = TypeVar("T")

Progress = Callable[[float], object]
"""Gets the share of the work done, on the engine's thread. Raising from it cancels the call."""

ATTEMPTS = 12

LONG_SECRET = 256
"""In bytes. The engine lets other calls go before a longer one."""


class Meter:
    """Turns each part's progress into one figure that never falls."""

    def __init__(self, report: Progress | None) -> None:
        self._report = report
        self._done: dict[int, float] = {}
        self.parts = 1

    def tick(self) -> None:
        if self._report:
            self._report(0.95 * sum(self._done.values()) / self.parts)  # The ending takes the rest.

    def watching(self, part: int, embedder: Embedder) -> Callable[[], None]:
        def tick() -> None:
            self._done[part] = max(self._done.get(part, 0), embedder.fraction)
            self.tick()

        return tick

    def watched(self, job: Job[T]) -> Job[T]:
        """The same job, with a tick before each of its passes."""
        try:
            feed = next(job)
            while True:
                self.tick()
                feed = job.send((yield feed))
        except StopIteration as finished:
            result: T = finished.value
            return result

    def finish(self) -> None:
        if self._report:
            self._report(1.0)


def packed_parts(
    model: Model, form: Format, secret: bytes, profile: Profile, meter: Meter
) -> list[bytes]:
    """The packed secret in even pieces, each small enough for one story."""
    meter.tick()
    [packed] = model.engine.run(
        [pack(model, secret, form.padded_size)], long=len(secret) > LONG_SECRET
    )
    meter.parts = count = -(-len(packed) // profile.part_bytes)
    cuts = [len(packed) * index // count for index in range(count + 1)]
    return [packed[start:end] for start, end in pairwise(cuts)]


def check_unpacking(
    model: Model, pieces: Sequence[bytes], secret: bytes, meter: Meter
) -> Job[None]:
    """Yields nothing to keep: it runs beside the writing, in the same passes."""
    if (yield from unpack(model, b"".join(pieces), meter.tick)) != secret:
        raise WritingFailed(cause="packing")


def attempt(job: Job[T]) -> Job[T | None]:
    try:
        return (yield from job)
    except Stuck:
        return None


def persist(count: int, write: Callable[[list[int]], Iterable[T | None]]) -> list[T]:
    """Calls `write` with the parts that still lack a story, until none does."""
    stories: dict[int, T] = {}
    for _ in range(ATTEMPTS):
        lacking = [part for part in range(count) if part not in stories]
        results = zip(lacking, write(lacking), strict=True)
        stories |= {part: story for part, story in results if story is not None}
        if len(stories) == count:
            return [stories[part] for part in range(count)]
    raise WritingFailed

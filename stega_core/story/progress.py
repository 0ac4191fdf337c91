"""How far a hide or a reveal has come."""

from collections.abc import Callable

from stega_core.coders.embedding import Embedder

Progress = Callable[[float], object]
"""Gets the share of the work done, mostly on the engine's thread. Raising cancels the call."""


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

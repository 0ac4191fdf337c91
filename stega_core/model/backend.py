"""What the engine asks of an implementation of the forward pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from stega_core.model.arithmetic import CONTEXT, Floats

Cache = TypeVar("Cache")


@dataclass(frozen=True)
class Step(Generic[Cache]):
    """Adds `tokens` to a sequence of `position` tokens, and asks for the last `rows` logits."""

    cache: Cache
    position: int
    tokens: Sequence[int]
    rows: int

    def check(self, vocabulary: int) -> None:
        """The kernels index memory by these numbers, so nothing unchecked may reach them."""
        if not (
            0 <= self.rows <= len(self.tokens)
            and 0 <= self.position < self.position + len(self.tokens) <= CONTEXT
            and min(self.tokens) >= 0
            and max(self.tokens) < vocabulary
        ):
            raise ValueError("the step is outside the model's context or vocabulary")


class Backend(Protocol[Cache]):
    name: str

    def new_cache(self) -> Cache:
        """Room for one sequence's keys and values."""

    def copy_cache(self, cache: Cache, length: int) -> Cache:
        """A cache that starts with the first `length` tokens of another."""

    def forward(self, steps: Sequence[Step[Cache]]) -> list[Floats]:
        """Each step's logits, whose bits don't depend on the other steps."""

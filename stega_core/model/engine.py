"""Runs many jobs through shared forward passes, with jobs joining and leaving as they come.

A job is a generator: it yields tokens, and is sent their logits. Exactness makes the sharing
invisible, since a row of logits never depends on what else is in the batch.
"""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from stega_core.model.arithmetic import Floats
from stega_core.model.backend import Backend, Step

T = TypeVar("T")

PASS_TOKENS = 256
"""A pass takes no more jobs once it has this many tokens. It bounds memory and the others' wait."""

MAX_JOBS = 12
"""Each running job holds a key-value cache, so this bounds memory."""


@dataclass(frozen=True)
class Feed:
    """Adds `tokens` to the job's sequence, and asks for the logits after the last `rows`."""

    tokens: Sequence[int]
    rows: int = 1
    prefix: tuple[int, ...] | None = None
    """Starts a new sequence with these first. They are computed once and kept, so they must be
    one of a few fixed texts, and never a user's."""


Job = Generator[Feed, Floats, T]


@dataclass(eq=False)
class _Call:
    waiting: deque[tuple[int, Job[Any]]]
    future: Future[list[Any]] = field(default_factory=Future)
    results: dict[int, Any] = field(default_factory=dict)
    running: int = 0

    def fail(self, error: BaseException) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(error)


@dataclass(eq=False)
class _Task:
    call: _Call
    index: int
    job: Job[Any]
    feed: Feed = field(init=False)
    cache: Any = None
    position: int = 0


class Engine:
    """Its thread runs only while there is work."""

    def __init__(self, backend: Backend[Any], max_jobs: int = MAX_JOBS) -> None:
        self.backend = backend
        self.max_jobs = max_jobs
        self._lock = threading.Lock()
        self._calls: list[_Call] = []
        self._thread: threading.Thread | None = None
        self._tasks: deque[_Task] = deque()  # Only the engine's thread touches these two.
        self._prefixes: dict[tuple[int, ...], Any] = {}

    def run(self, jobs: Iterable[Job[T]]) -> list[T]:
        """The jobs' results, in order. The first to raise stops the others. Thread-safe."""
        call = _Call(deque(enumerate(jobs)))
        if not call.waiting:
            return []
        try:
            with self._lock:
                self._calls.append(call)
                if self._thread is None:
                    self._thread = threading.Thread(target=self._work, name="stega-engine")
                    self._thread.start()
            return call.future.result()
        finally:
            call.fail(CancelledError())  # After Ctrl-C nobody is waiting for the rest.

    def cancel_all(self) -> None:
        with self._lock:
            for call in self._calls:
                call.fail(CancelledError())
            thread = self._thread
        if thread:
            thread.join()

    def _work(self) -> None:
        while True:
            with self._lock:
                self._calls = [call for call in self._calls if not call.future.done()]
                self._tasks = deque(t for t in self._tasks if not t.call.future.done())
                if not self._calls:
                    self._thread = None
                    return
                calls = list(self._calls)
            self._admit(calls)
            self._pass()

    def _admit(self, calls: list[_Call]) -> None:
        """Serves first the call with the fewest jobs running, and keeps a third of the places
        for calls with none, so that a long secret doesn't hold up a short one."""
        while ready := [call for call in calls if call.waiting and not call.future.done()]:
            call = min(ready, key=lambda call: call.running)
            if len(self._tasks) >= self.max_jobs - (self.max_jobs // 3 if call.running else 0):
                return
            call.running += 1
            self._advance(_Task(call, *call.waiting.popleft()), None)

    def _pass(self) -> None:
        batch, tokens = [], 0
        while self._tasks and tokens < PASS_TOKENS:
            batch.append(self._tasks.popleft())
            tokens += len(batch[-1].feed.tokens)
        try:
            steps = [self._step(task) for task in batch]
            logits = self.backend.forward(steps) if steps else []
        except Exception as error:
            for task in batch:
                task.call.fail(error)
            return
        for task, rows in zip(batch, logits, strict=True):
            task.position += len(task.feed.tokens)
            self._advance(task, rows)

    def _step(self, task: _Task) -> Step[Any]:
        if (prefix := task.feed.prefix) is not None:
            if prefix not in self._prefixes:
                cache = self.backend.new_cache()
                if prefix:
                    self.backend.forward([Step(cache, 0, prefix, 0)])
                self._prefixes[prefix] = cache
            task.cache = self.backend.copy_cache(self._prefixes[prefix], len(prefix))
            task.position = len(prefix)
        elif task.cache is None:
            task.cache = self.backend.new_cache()
        return Step(task.cache, task.position, task.feed.tokens, task.feed.rows)

    def _advance(self, task: _Task, logits: Floats | None) -> None:
        call = task.call
        try:
            task.feed = next(task.job) if logits is None else task.job.send(logits)
        except StopIteration as finished:
            call.results[task.index] = finished.value
            call.running -= 1
            if not (call.running or call.waiting):
                with suppress(InvalidStateError):
                    call.future.set_result([call.results[i] for i in range(len(call.results))])
        except BaseException as error:  # It is raised again in the caller's thread.
            call.fail(error)
        else:
            self._tasks.append(task)

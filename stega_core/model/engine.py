"""Runs many jobs through shared forward passes, with jobs joining and leaving as they come.

A job is a generator: it yields tokens, and is sent their logits. Exactness makes the sharing
invisible, since a row of logits never depends on what else is in the batch.

Short calls and long calls take separate passes. While both wait, the short get two thirds of the
work, so a reveal isn't held up by long secrets, and those are never starved.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

from stega_core.model.arithmetic import Floats
from stega_core.model.backend import Backend, Step

T = TypeVar("T")

PASS_TOKENS = 64
"""The most that a pass takes. It bounds memory, and the wait of a call that has just come."""

PASS_COST = 3
"""What a pass counts for besides its tokens, since it reads every weight."""

SHORT_TOKENS = 600
"""A call that has asked for more is a long one."""

MAX_JOBS = 24
"""Each running job holds a key-value cache, so this bounds memory. A long call may have two
thirds of them, which is enough to hide the wait for the weights."""

_KEPT_PREFIXES = 32


@dataclass(frozen=True)
class Feed:
    """Adds `tokens` to the job's sequence, and asks for the logits after the last `rows`."""

    tokens: Sequence[int]
    rows: int = 1
    prefix: tuple[int, ...] | None = None
    """Starts a new sequence with these first. The latest few are kept, so they must never be a
    secret's. The logits after them are kept too, so `rows` may be one more than `tokens` has, and
    a feed of no tokens costs no pass."""
    back: int = 0
    """Drops this many tokens from the sequence's end first."""
    aside: Callable[[], object] | None = None
    """Work to do in place of a pass, on the caller's thread."""


Job = Generator[Feed, Floats, T]


def aside(work: Callable[[], T]) -> Job[T]:
    """Does slow work that needs no model, such as Argon2id, where it holds up no other call."""
    results: list[T] = []
    yield Feed((), aside=lambda: results.append(work()))
    return results[0]


@dataclass(eq=False)
class _Call:
    waiting: deque[tuple[int, Job[Any]]]
    tokens: int
    future: Future[list[Any]] = field(default_factory=Future)
    results: dict[int, Any] = field(default_factory=dict)
    running: int = 0
    asides: "SimpleQueue[_Task | None]" = field(default_factory=SimpleQueue)

    @property
    def long(self) -> bool:
        return self.tokens > SHORT_TOKENS

    def fail(self, error: BaseException) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(error)


@dataclass(eq=False)
class _Task:
    call: _Call
    index: int
    job: Job[Any]
    feed: Feed = field(init=False)
    fed: int = 0
    """Of the feed's tokens. One that doesn't fit a pass takes several."""
    logits: list[Floats] = field(default_factory=list)
    cache: Any = None
    position: int = 0


class Engine:
    """Its thread runs only while there is work."""

    def __init__(self, backend: Backend[Any], max_jobs: int = MAX_JOBS) -> None:
        self.backend = backend
        self.max_jobs = max_jobs
        self._changed = threading.Condition()
        self._calls: list[_Call] = []
        self._resumed: list[_Task] = []
        self._thread: threading.Thread | None = None
        self._tasks: deque[_Task] = deque()  # Only the engine's thread touches these three.
        self._prefixes: dict[tuple[int, ...], tuple[Any, Floats]] = {}
        self._owed = 0  # The short calls' work since the long ones last had a pass.

    def run(self, jobs: Iterable[Job[T]], *, long: bool = False) -> list[T]:
        """The jobs' results, in order. The first to raise stops the others. Thread-safe.

        A caller who knows that its work is `long` says so, and gives way from the start.
        """
        call = _Call(deque(enumerate(jobs)), tokens=long * (SHORT_TOKENS + 1))
        if not call.waiting:
            return []
        call.future.add_done_callback(lambda _: call.asides.put(None))
        try:
            with self._changed:
                self._calls.append(call)
                self._changed.notify()
                if self._thread is None:
                    self._thread = threading.Thread(target=self._work, name="stega-engine")
                    self._thread.start()
            while (task := call.asides.get()) and task.feed.aside and not call.future.done():
                task.feed.aside()
                with self._changed:
                    self._resumed.append(task)
                    self._changed.notify()
            return call.future.result()
        finally:
            call.fail(CancelledError())  # After Ctrl-C nobody is waiting for the rest.
            with self._changed:
                self._changed.notify()

    def cancel_all(self) -> None:
        with self._changed:
            for call in self._calls:
                call.fail(CancelledError())
            self._changed.notify()
            thread = self._thread
        if thread:
            thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                calls = self._calls = [call for call in self._calls if not call.future.done()]
                self._tasks = deque(t for t in self._tasks if not t.call.future.done())
                resumed, self._resumed = self._resumed, []
                if not calls:
                    self._thread = None
                    return
                if not (self._tasks or resumed or self._next_admitted(calls)):
                    self._changed.wait()  # Every running job is aside.
                    continue
                calls = list(calls)
            for task in resumed:
                if not task.call.future.done():
                    self._advance(task, np.empty(0, np.float32))
            while call := self._next_admitted(calls):
                call.running += 1
                self._advance(_Task(call, *call.waiting.popleft()), None)
            batch = self._batch()
            try:
                self._pass(batch)
            except Exception as error:  # If this thread died, every caller would wait for ever.
                for task, _ in batch:
                    task.call.fail(error)

    def _next_admitted(self, calls: list[_Call]) -> _Call | None:
        """Short calls first, and then the one with the fewest jobs running. A third of the places
        are kept for a short call's first job."""
        free = self.max_jobs - sum(call.running for call in calls)
        ready = [
            call
            for call in calls
            if call.waiting
            and not call.future.done()
            and free > (self.max_jobs // 3 if call.running or call.long else 0)
        ]
        return min(ready, key=lambda call: (call.running, call.long), default=None)

    def _batch(self) -> list[tuple[_Task, int]]:
        """The next pass's tasks, each with its number of tokens."""
        kinds = {task.call.long for task in self._tasks}
        long = False not in kinds or (True in kinds and self._owed >= 2 * PASS_TOKENS)
        batch, room = [], PASS_TOKENS
        for task in list(self._tasks):
            if room and task.call.long == long:
                self._tasks.remove(task)
                batch.append((task, min(room, len(task.feed.tokens) - task.fed)))
                room -= batch[-1][1]
        spent = PASS_COST + PASS_TOKENS - room
        self._owed = self._owed + spent if len(kinds) == 2 and not long else 0
        return batch

    def _pass(self, batch: list[tuple[_Task, int]]) -> None:
        steps = [step for task, count in batch if (step := self._step(task, count))]
        logits = iter(self.backend.forward(steps) if steps else [])
        for task, count in batch:
            task.position += count
            task.fed += count
            rows = task.logits
            if count:
                rows.append(next(logits))
            if task.fed < len(task.feed.tokens):
                self._tasks.appendleft(task)
            else:
                self._advance(task, np.concatenate(rows) if rows[1:] else rows[0])

    def _step(self, task: _Task, count: int) -> Step[Any] | None:
        """None if the prefix's logits are all that is wanted."""
        feed, end = task.feed, task.fed + count
        if not task.fed:
            if feed.rows > len(feed.tokens) + bool(feed.prefix) or not (feed.tokens or feed.rows):
                raise ValueError("the feed is empty, or asks for rows outside its tokens")
            task.position -= feed.back
            if feed.prefix is not None:
                cache, last = self._cached(feed.prefix)
                task.cache = self.backend.copy_cache(cache, len(feed.prefix))
                task.position = len(feed.prefix)
                if feed.rows > len(feed.tokens):
                    task.logits.append(last.copy())
                    if not feed.tokens:
                        return None
            elif task.cache is None:
                task.cache = self.backend.new_cache()
        rows = min(count, max(0, end - (len(feed.tokens) - feed.rows)))
        return Step(task.cache, task.position, feed.tokens[task.fed : end], rows)

    def _cached(self, prefix: tuple[int, ...]) -> tuple[Any, Floats]:
        if prefix not in self._prefixes:
            cache, last = self.backend.new_cache(), np.empty(0, np.float32)
            if prefix:
                [last] = self.backend.forward([Step(cache, 0, prefix, 1)])
            self._prefixes[prefix] = cache, last
        self._prefixes[prefix] = self._prefixes.pop(prefix)  # The stalest is first.
        if len(self._prefixes) > _KEPT_PREFIXES:
            del self._prefixes[next(iter(self._prefixes))]
        return self._prefixes[prefix]

    def _advance(self, task: _Task, logits: Floats | None) -> None:
        call = task.call
        task.fed, task.logits = 0, []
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
            call.tokens += len(task.feed.tokens)
            if task.feed.aside:
                call.asides.put(task)
            else:
                self._tasks.append(task)

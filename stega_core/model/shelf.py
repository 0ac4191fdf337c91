"""Several models in one process, each loaded when it is needed, within a limit on memory."""

import os
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stega_core.model import Model
from stega_core.model.loading import load_bundle, stored_file, stored_models
from stega_core.model.pins import DEFAULT_MODEL, PINS, pin_of


@dataclass(eq=False)
class _ModelSlot:
    size: int
    model: Model | None = None
    """None while it loads."""
    users: int = 0
    kept: bool = False

    @property
    def idle(self) -> bool:
        return not (self.users or self.kept)


class Shelf:
    """Thread-safe. A model in use is never dropped; the idle one used longest ago goes first.

    `memory` bounds the bytes of weights, and is half of the machine's by default. A model that
    doesn't fit waits its turn for those in use. It exceeds the limit only where no wait could
    help: it is too large alone, or its thread already holds another.
    """

    def __init__(
        self,
        names: Sequence[str] = (DEFAULT_MODEL,),
        *,
        cache_dir: Path | str | None = None,
        backend: str = "auto",
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        self.names = tuple(names)
        self.default = self.names[0]
        self.memory = memory or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
        self._cache_dir, self._backend, self._threads = cache_dir, backend, threads
        self._changed = threading.Condition()
        self._slots: OrderedDict[str, _ModelSlot] = OrderedDict()  # By fingerprint, stalest first.
        self._fingerprints: dict[str, str] = {}  # By each name that has been loaded.
        self._holders: Counter[int] = Counter()
        self._queue: deque[int] = deque()  # The threads that wait for room.

    @contextmanager
    def use(self, name: str | None = None) -> Iterator[Model]:
        """The model, downloaded and loaded if need be, and held until the block ends."""
        thread = threading.get_ident()
        slot, model = self._take(name or self.default, thread)
        try:
            yield model
        finally:
            with self._changed:
                slot.users -= 1
                self._holders -= Counter([thread])
                if self._slots.get(model.fingerprint) is slot:
                    self._slots.move_to_end(model.fingerprint)
                self._changed.notify_all()

    def add(self, model: Model) -> None:
        """Holds a model that the caller has loaded, for good."""
        with self._changed:
            self._fingerprints[model.name] = model.fingerprint
            self._slots[model.fingerprint] = _ModelSlot(model.size, model, kept=True)

    def loaded(self) -> list[str]:
        with self._changed:
            return [slot.model.name for slot in self._slots.values() if slot.model]

    def fingerprint(self, name: str) -> str | None:
        """Without loading it. None for a model that is neither pinned nor converted yet."""
        with self._changed:
            if name in self._fingerprints:
                return self._fingerprints[name]
        if pin := pin_of(name):
            return pin.fingerprint
        return stored_models(self._cache_dir).get(stored_file(name, self._cache_dir))

    def installed(self) -> list[str]:
        """A name for each model that needs no download, the shelf's own first.

        A converted model that nothing names any more goes by the path of its file.
        """
        with self._changed:
            present = set(self._slots)
        stored = stored_models(self._cache_dir)
        present |= set(stored.values())
        names: dict[str, str] = {}
        for name in (*self.names, *self.loaded(), *PINS):
            fingerprint = self.fingerprint(name)
            if fingerprint in present or Path(name).is_dir():
                names.setdefault(fingerprint or name, name)
        for path, fingerprint in stored.items():
            names.setdefault(fingerprint, str(path))
        return list(names.values())

    def find(self, fingerprint: str) -> str | None:
        """An installed model whose fingerprint is or starts with this, or else a pinned one."""
        for name in (*self.installed(), *PINS):
            if (known := self.fingerprint(name)) and known.startswith(fingerprint):
                return name
        return None

    def close(self) -> None:
        """Cancels every model's calls in progress."""
        with self._changed:
            models = [slot.model for slot in self._slots.values() if slot.model]
        for model in models:
            model.close()

    def _take(self, name: str, thread: int) -> tuple[_ModelSlot, Model]:
        if held := self._join(name, thread):
            return held
        bundle = load_bundle(name, self._cache_dir)  # Other models go on working meanwhile.
        with self._changed:
            self._fingerprints[name] = bundle.fingerprint
            slot = self._reserve(bundle.fingerprint, bundle.weights.size, thread)
        if slot is None:
            return self._take(name, thread)
        try:
            model = Model(name, bundle, self._backend, self._threads, self._cache_dir)
            with self._changed:
                slot.model = model
                self._holders[thread] += 1
            return slot, model
        finally:
            with self._changed:
                if not slot.model:
                    del self._slots[bundle.fingerprint]
                self._changed.notify_all()

    def _join(self, name: str, thread: int) -> tuple[_ModelSlot, Model] | None:
        """Newcomers let those who wait for room go first, or a busy model would never be idle."""
        with self._changed:
            while slot := self._slots.get(self._fingerprints.get(name, "")):
                if slot.model and (slot.kept or self._holders[thread] or not self._queue):
                    slot.users += 1
                    self._holders[thread] += 1
                    return slot, slot.model
                self._changed.wait()
            return None

    def _reserve(self, fingerprint: str, size: int, thread: int) -> _ModelSlot | None:
        """A slot for the caller to fill, or None if another thread has made one."""
        self._queue.append(thread)
        try:
            while fingerprint not in self._slots:
                turn = self._holders[thread] or self._queue[0] == thread
                busy = any(p.users and not p.kept for p in self._slots.values())
                if turn and (self._make_room(size) or self._holders[thread] or not busy):
                    self._slots[fingerprint] = _ModelSlot(size, users=1)
                    return self._slots[fingerprint]
                self._changed.wait()
            return None
        finally:
            self._queue.remove(thread)
            self._changed.notify_all()

    def _make_room(self, size: int) -> bool:
        while size + sum(slot.size for slot in self._slots.values()) > self.memory:
            stalest = next((key for key, slot in self._slots.items() if slot.idle), None)
            if stalest is None:
                return False
            del self._slots[stalest]
        return True

"""The C kernels as a back end. ctypes calls them, and releases the GIL while they run."""

import ctypes
import mmap
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from ctypes import POINTER, Structure, byref, c_float, c_int, c_size_t, c_void_p
from functools import cache
from importlib.util import find_spec
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stega_core.errors import BackendUnavailable
from stega_core.model.arithmetic import CONTEXT, Floats, score_scale
from stega_core.model.backend import Step
from stega_core.model.lookahead import Lookahead
from stega_core.model.weights import LAYER_MATRICES, LAYER_NORMS, LAYER_OPTIONS, Weights

PATHS = ("amx", "avx512", "avx512bw", "avx2", "i8mm", "dotprod", "neon", "portable")
"""The instruction sets that the kernels are compiled for: x86's and then Arm's, fastest first.
The order is that of reading. With a few tokens a pass, amx is a little slower than avx512."""

GROUPS = dict.fromkeys(PATHS, 2) | {"amx": 4, "i8mm": 8, "dotprod": 4, "portable": 2048}
"""Each one's GROUP: how many of an output's weights lie together."""

Memory = NDArray[np.int8]

_PANEL = 32
_LAYER_VECTORS = (*LAYER_NORMS, *LAYER_OPTIONS)


# These four mirror kernels/kernels.h.
class _Matrix(Structure):
    _fields_ = (("rows", c_int), ("columns", c_int), ("panels", c_void_p), ("scales", c_void_p))


class _Layer(Structure):
    _fields_ = (*((n, c_void_p) for n in _LAYER_VECTORS), *((n, _Matrix) for n in LAYER_MATRICES))


class _Network(Structure):
    _fields_ = (
        *((n, c_int) for n in ("hidden", "inner", "heads", "kv_heads", "head_size", "layer_count")),
        ("epsilon", c_float),
        ("score_scale", c_float),
        ("rotary", c_void_p),
        ("norm", c_void_p),
        ("embedding", _Matrix),
        ("head", _Matrix),
        ("layers", POINTER(_Layer)),
    )


class _Slot(Structure):
    _fields_ = (("cache", c_void_p), ("token", c_int), ("position", c_int), ("wanted", c_int))


@cache
def _library() -> ctypes.CDLL:
    spec = find_spec("stega_core.model._kernels")
    if spec is None or spec.origin is None:
        raise BackendUnavailable(
            "The fast kernels were not built. Install a C compiler, then reinstall stega-bot."
        )
    try:
        library = ctypes.CDLL(spec.origin)
    except OSError as error:
        raise BackendUnavailable(f"The fast kernels don't load ({error}). Reinstall.") from None
    library.stega_pool_start.restype = c_void_p
    library.stega_cache_bytes.restype = c_size_t
    return library


def supported_paths() -> list[str]:
    """The paths that this CPU can run, fastest first."""
    return [path for path in PATHS if getattr(_library(), f"stega_supports_{path}")()]


def set_lookahead(distance: int) -> None:
    """For the whole process."""
    c_int.in_dll(_library(), "stega_lookahead").value = distance


def zeroed_memory(size: int, *, huge_pages: bool = False) -> Memory:
    """Memory that costs nothing until it is written, and goes back to the system when dropped."""
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if huge_pages:
        with suppress(AttributeError, OSError):  # Only some Linux kernels have them.
            memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.int8)


def padded(shape: tuple[int, ...]) -> tuple[int, int]:
    rows, columns = shape
    return rows + -rows % _PANEL, columns + columns % 2


def pack(matrix: NDArray[Any], address: int, group: int) -> None:
    matrix = np.ascontiguousarray(matrix, np.int8)
    _library().stega_pack_groups(
        c_void_p(matrix.ctypes.data), *matrix.shape, c_void_p(address), group
    )


class Native:
    def __init__(self, weights: Weights, path: str, threads: int) -> None:
        if path not in supported_paths():
            raise BackendUnavailable(f"This CPU can't run the {path} back end. Use auto.")
        self.name = path
        self._vocabulary = weights.shape.vocabulary
        self._forward = getattr(_library(), f"stega_forward_{path}")
        self._lookahead = Lookahead(set_lookahead)
        self._buffers: list[NDArray[Any]] = []  # Keeps alive all that the structures point to.
        self._network = self._lay_out(weights, threads)
        self._pool = c_void_p(_library().stega_pool_start(threads))
        if not self._pool:
            raise MemoryError
        weakref.finalize(self, _library().stega_pool_stop, self._pool).atexit = False

    def new_cache(self) -> Memory:
        return zeroed_memory(self._cache_bytes(CONTEXT), huge_pages=True)

    def copy_cache(self, cache: Memory, length: int) -> Memory:
        copy, used = self.new_cache(), self._cache_bytes(length)
        copy[:used] = cache[:used]
        return copy

    def forward(self, steps: Sequence[Step[Memory]]) -> list[Floats]:
        if not steps:
            return []
        slots: list[Any] = []
        for step in steps:
            step.check(self._vocabulary)
            address, first_wanted = step.cache.ctypes.data, len(step.tokens) - step.rows
            slots += [
                (address, token, step.position + i, i >= first_wanted)
                for i, token in enumerate(step.tokens)
            ]
        ends = list(accumulate((step.rows for step in steps), initial=0))
        logits = np.empty((ends[-1], self._network.head.rows), np.float32)
        batch = (_Slot * len(slots))(*slots)
        target = c_void_p(logits.ctypes.data)
        with self._lookahead.timing() if len(slots) == len(logits) == 1 else nullcontext():
            if self._forward(self._pool, byref(self._network), batch, len(slots), target):
                raise MemoryError
        return [logits[start:end, : self._vocabulary] for start, end in pairwise(ends)]

    def _cache_bytes(self, length: int) -> int:
        return int(_library().stega_cache_bytes(byref(self._network), length))

    def _hold(self, array: Floats | None) -> int | None:
        if array is None:
            return None
        self._buffers.append(np.array(array, np.float32, order="C"))
        return self._buffers[-1].ctypes.data

    def _lay_out(self, weights: Weights, threads: int) -> _Network:
        shape, arrays = weights.shape, weights.arrays
        names = [f"{n}.{part}" for n in range(shape.layers) for part in LAYER_MATRICES]
        names += dict.fromkeys([weights.head, "embedding"])
        # One block, in the order of use: what is fetched past a matrix's end is then needed next.
        size = sum(int(np.prod(padded(arrays[name].shape))) for name in names)
        self._buffers.append(zeroed_memory(size, huge_pages=True))
        address = self._buffers[-1].ctypes.data
        matrices = {}
        for name in names:
            rows, columns = padded(arrays[name].shape)
            scales = np.pad(arrays[f"{name}.scales"], (0, rows - len(arrays[name])))
            matrices[name] = _Matrix(rows, columns, address, self._hold(scales))
            address += rows * columns

        def fill(name: str) -> None:
            pack(arrays[name], matrices[name].panels, GROUPS[self.name])
            weights.release()

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, names))
        layers = [
            _Layer(
                *(self._hold(arrays.get(f"{n}.{part}")) for part in _LAYER_VECTORS),
                *(matrices[f"{n}.{part}"] for part in LAYER_MATRICES),
            )
            for n in range(shape.layers)
        ]
        return _Network(
            *(shape.hidden, shape.inner, shape.heads, shape.kv_heads, shape.head_size),
            *(shape.layers, shape.epsilon, score_scale(shape.head_size)),
            *(self._hold(arrays["rotary"]), self._hold(arrays["norm"])),
            *(matrices["embedding"], matrices[weights.head]),
            (_Layer * len(layers))(*layers),
        )

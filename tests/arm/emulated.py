"""A back end whose forward pass runs in server.c, on an emulated Arm CPU."""

import ast
import struct
import subprocess
import weakref
from pathlib import Path

import numpy as np

from stega_core.errors import BackendUnavailable
from stega_core.model import native
from stega_core.model.arithmetic import score_scale
from stega_core.model.weights import LAYER_MATRICES, LAYER_NORMS, LAYER_OPTIONS

ROOT = Path(__file__).parents[2]
GCC = ("aarch64-linux-gnu-gcc",)
CLANG = ("clang", "--target=aarch64-linux-gnu")
CPUS = {"i8mm": "max", "dotprod": "neoverse-n1", "neon": "cortex-a72", "portable": "cortex-a72"}
"""For each path, the oldest kind that QEMU has which can run it."""


def _flags(root):
    """Those that setup.py gives the compiler."""
    nodes = ast.walk(ast.parse((root / "setup.py").read_text()))
    [flags] = (node.value for node in nodes if getattr(node, "arg", "") == "extra_compile_args")
    return ast.literal_eval(flags)


def build(path, program, compiler=GCC, root=ROOT):
    kernels = root / "stega_core/model/kernels"
    sources = [ROOT / "tests/arm/server.c", *(kernels / f"{n}.c" for n in (path, "pool", "layout"))]
    defines = [f"-DPATH={path}", *(["-DRELEASED"] if root != ROOT else [])]
    command = [*compiler, *_flags(root), *defines, "-static", f"-I{kernels}", *sources, "-lm"]
    subprocess.run([*command, "-o", program], check=True)
    return program


class _Cache:
    def __init__(self, free):
        self.index = free.pop()
        weakref.finalize(self, free.append, self.index)


class Emulated:
    def __init__(self, weights, path, program, *, cpu=None, threads=1, group=None, options=()):
        self.name, self._weights, self._group = path, weights, group or native.GROUPS[path]
        self._free, self.vocabulary = list(range(256)), weights.shape.vocabulary
        command = ["qemu-aarch64", "-cpu", cpu or CPUS[path], *options, program]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.close = weakref.finalize(self, self._server.communicate)
        if self._server.stdout.read(1) != b"\1":
            raise BackendUnavailable(f"This CPU can't run {path}.")
        s = weights.shape
        self._send(s.hidden, s.inner, s.heads, s.kv_heads, s.head_size, s.layers)
        self._server.stdin.write(struct.pack("ff", s.epsilon, score_scale(s.head_size)))
        self._send_part("rotary", "norm", "embedding", weights.head)
        for n in range(s.layers):
            self._send_part(*(f"{n}.{p}" for p in (*LAYER_NORMS, *LAYER_OPTIONS, *LAYER_MATRICES)))
        self._send(threads)

    def _send(self, *numbers):
        self._server.stdin.write(struct.pack(f"{len(numbers)}i", *numbers))

    def _send_part(self, *names):
        for name in names:
            arrays = [self._weights.arrays.get(name, np.empty(0))]
            if (scales := self._weights.arrays.get(f"{name}.scales")) is not None:
                panels = np.zeros(native.padded(arrays[0].shape), np.int8)
                native.pack(arrays[0], panels.ctypes.data, self._group)
                arrays = [panels, np.pad(scales, (0, len(panels) - len(scales)))]
                self._send(*panels.shape)
            for array in arrays:
                self._send(array.nbytes)
                self._server.stdin.write(array.tobytes())

    def new_cache(self):
        return self.copy_cache(None, 0)

    def copy_cache(self, cache, length):
        copy = _Cache(self._free)
        self._send(0, copy.index, cache.index if length else 0, length)
        return copy

    def forward(self, steps):
        self._send(sum(len(step.tokens) for step in steps))
        for step in steps:
            for i, token in enumerate(step.tokens):
                wanted = i >= len(step.tokens) - step.rows
                self._send(step.cache.index, token, step.position + i, wanted)
        self._server.stdin.flush()
        ends, width = (
            np.cumsum([step.rows for step in steps]),
            native.padded((self.vocabulary, 0))[0],
        )
        data = self._server.stdout.read(4 * int(ends[-1]) * width)
        logits = np.frombuffer(data, np.float32).reshape(ends[-1], width)
        return np.split(logits[:, : self.vocabulary].copy(), ends[:-1])

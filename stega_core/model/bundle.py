"""Everything that a story's bits take from a model, as one file checked against its fingerprint."""

import json
import mmap
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property, reduce
from pathlib import Path

import numpy as np
from cryptography.hazmat.primitives.hashes import SHA256, Hash

from stega_core.files import replacing
from stega_core.model.weights import Shape, Weights

_FORMAT = b"stega-bot model 1\n"
_FINGERPRINT_CHARS = 64
_DIMENSIONS = "hidden inner heads kv_heads head_size layers vocabulary epsilon"
"""What `_FORMAT` hashes of a shape. A model that needs more needs another `_FORMAT`."""


@dataclass(frozen=True)
class Template:
    """The tokens that the model's chat template puts around a user's message, and after a turn.

    A base model has none before or after.
    """

    before: list[int]
    after: list[int]
    end: int


@dataclass(frozen=True)
class Bundle:
    weights: Weights
    tokenizer: str
    """The model's tokenizer.json, with sorted keys and no spaces."""
    template: Template

    @cached_property
    def fingerprint(self) -> str:
        digest = Hash(SHA256())
        for chunk in self._streamed():
            digest.update(chunk)
        return digest.finalize().hex()

    def _streamed(self) -> Iterator[bytes | memoryview]:
        for chunk in self.chunks():
            yield chunk
            self.weights.release()

    def _has(self, fingerprint: str, note: Path) -> bool:
        """SHA-256 can take seconds. So once it has agreed, a CRC in `note` watches for damage."""
        crc = reduce(lambda crc, chunk: zlib.crc32(chunk, crc), self._streamed(), 0)
        record = f"{fingerprint} {crc}\n".encode()
        with suppress(OSError):
            if note.read_bytes() == record:
                vars(self)["fingerprint"] = fingerprint
                return True
        if self.fingerprint != fingerprint:
            return False
        with suppress(OSError):  # The cache may be read-only.
            note.write_bytes(record)
        return True

    def chunks(self) -> list[bytes | memoryview]:
        """The bytes that the fingerprint hashes, which follow it in the file."""
        arrays = sorted(self.weights.arrays.items())
        header = {
            "arrays": [[name, array.dtype.str, array.shape] for name, array in arrays],
            "shape": {name: getattr(self.weights.shape, name) for name in _DIMENSIONS.split()},
            "template": asdict(self.template),
        }
        lines = f"{json.dumps(header, sort_keys=True)}\n{self.tokenizer}\n"
        return [_FORMAT, lines.encode(), *(array.data.cast("B") for _, array in arrays)]

    def save(self, path: Path) -> None:
        with replacing(path, 0o666) as draft, draft.open("wb") as file:
            file.writelines([self.fingerprint.encode(), *self.chunks()])

    @staticmethod
    def claim(path: Path) -> str | None:
        """The fingerprint at the head of a saved bundle, unchecked."""
        try:
            with path.open("rb") as file:
                fingerprint, kind = file.read(_FINGERPRINT_CHARS), file.read(len(_FORMAT))
        except OSError:
            return None
        return fingerprint.decode("latin-1") if kind == _FORMAT else None

    @classmethod
    def load(cls, path: Path) -> "Bundle | None":
        """The saved bundle, or None if the file is absent or damaged."""
        try:
            with path.open("rb") as file:
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            fingerprint = data.read(_FINGERPRINT_CHARS).decode()
            if data.readline() != _FORMAT:
                return None
            header, tokenizer = json.loads(data.readline()), data.readline().decode().rstrip("\n")
            arrays, offset = {}, data.tell()
            for name, dtype, shape in header["arrays"]:
                arrays[name] = np.ndarray(shape, dtype, data, offset)
                offset += arrays[name].nbytes
            weights = Weights(Shape(**header["shape"]), arrays)
            bundle = cls(weights, tokenizer, Template(**header["template"]))
            return bundle if bundle._has(fingerprint, path.with_suffix(".crc")) else None
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return None

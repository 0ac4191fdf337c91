"""A model's published weights, read a few rows at a time so that no whole copy is ever held."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

from stega_core.errors import UnsupportedModel

EMBEDDING, HEAD = "model.embed_tokens.weight", "lm_head.weight"

_PIECE = 2**20  # Weights.


class Checkpoint:
    def __init__(self, folder: Path, config: Any) -> None:
        files, index = ["model.safetensors"], folder / "model.safetensors.index.json"
        if not (folder / files[0]).is_file():
            if not index.is_file():
                raise UnsupportedModel("it has no safetensors weights")
            files = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
        self._dtype = config.dtype or torch.float32  # transformers rounds the weights to this.
        self._places: dict[str, tuple[Path, str, list[int]]] = {}
        for file in files:
            with safe_open(folder / file, "pt") as tensors:
                for key in tensors.keys():  # noqa: SIM118
                    name = key if key == HEAD else "model." + key.removeprefix("model.")
                    self._places[name] = folder / file, key, tensors.get_slice(key).get_shape()
        if config.tie_word_embeddings and (
            tied := self._places.get(EMBEDDING, self._places.get(HEAD))
        ):
            self._places |= {EMBEDDING: tied, HEAD: tied}

    def shape(self, name: str) -> list[int]:
        if name not in self._places:
            raise UnsupportedModel("some of its weights are missing")
        return self._places[name][2]

    def read(self, name: str, start: int = 0, end: int | None = None) -> Tensor:
        """Rows as float32. The file is closed again, which lets go of its pages."""
        rows = self.shape(name)[0]
        path, key, _ = self._places[name]
        with safe_open(path, "pt") as tensors:
            piece: Tensor = tensors.get_slice(key)[start : min(end or rows, rows)]
        return piece.to(self._dtype).to(torch.float32, copy=True)

    def pieces(self, name: str) -> Iterator[Tensor]:
        """A matrix's rows, in order."""
        rows, columns = self.shape(name)
        step = -(-_PIECE // columns)
        return (self.read(name, start, start + step) for start in range(0, rows, step))

"""Turns a transformers model into a bundle.

It runs as a process of its own, `python -m stega_core.model.convert FOLDER TARGET`, so that the
memory of torch and transformers goes back to the system afterwards.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from safetensors import SafetensorError
from torch import Tensor

from stega_core.errors import UnsupportedModel
from stega_core.model import guard
from stega_core.model.arithmetic import Floats, rotary_table
from stega_core.model.bundle import Bundle, Template
from stega_core.model.checkpoint import EMBEDDING, HEAD, Checkpoint
from stega_core.model.families import Architecture, architecture_of, require
from stega_core.model.loading import EXIT_UNSUPPORTED
from stega_core.model.weights import Shape, Weights, quantise_matrix

_TODAY, _FIXED_DATE = re.compile(r"strftime_now\([^)]*\)"), "'26 Jul 2024'"
"""Some chat templates tell the model the date. A real one would change the fingerprint daily."""

_MISFIT = "its weights don't have the sizes that its config.json gives"


def _finite(tensor: Tensor) -> Floats:
    array: Floats = tensor.numpy()
    require(np.isfinite(array).all(), "some of its weights are not finite")
    return array


def _weights(checkpoint: Checkpoint, architecture: Architecture) -> Weights:
    shape, times = architecture.shape, architecture.multipliers
    queries, keys = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
    arrays: dict[str, Any] = {}

    def vector(name: str, size: int, *sources: str) -> None:
        arrays[name] = np.concatenate([_finite(checkpoint.read(source)) for source in sources])
        require(arrays[name].shape == (size,), _MISFIT)

    def matrix(name: str, size: tuple[int, int], *sources: str) -> None:
        sizes = [checkpoint.shape(source) for source in sources]
        require(all(found[1:] == [size[1]] for found in sizes), _MISFIT)
        require(sum(found[0] for found in sizes) == size[0], _MISFIT)
        arrays[name], start = np.empty(size, np.int8), 0
        arrays[f"{name}.scales"] = np.empty(size[0], np.float32)
        for piece in (piece for source in sources for piece in checkpoint.pieces(source)):
            for part, rows in quantise_matrix(name, _finite(piece)).items():
                arrays[part][start : start + len(piece)] = rows
            start += len(piece)

    matrix("embedding", (shape.vocabulary, shape.hidden), EMBEDDING)
    if not architecture.tied:
        matrix("head", (shape.vocabulary, shape.hidden), HEAD)
    vector("norm", shape.hidden, "model.norm.weight")
    arrays["rotary"] = rotary_table(architecture.theta, shape.head_size, architecture.stretch)
    arrays["embedding.scales"] *= np.float32(times.embedding)
    arrays["norm"] *= np.float32(times.logits / (times.embedding if architecture.tied else 1))
    for n in range(shape.layers):
        layer = f"model.layers.{n}"
        qkv = [f"{layer}.self_attn.{part}_proj" for part in "qkv"]
        up = [f"{layer}.{part}.weight" for part in architecture.up]
        matrix(f"{n}.qkv", (queries + 2 * keys, shape.hidden), *(f"{p}.weight" for p in qkv))
        matrix(f"{n}.out", (shape.hidden, queries), f"{layer}.self_attn.o_proj.weight")
        matrix(f"{n}.up", (2 * shape.inner, shape.hidden), *up)
        matrix(f"{n}.down", (shape.hidden, shape.inner), f"{layer}.{architecture.down}.weight")
        vector(f"{n}.attention_norm", shape.hidden, f"{layer}.input_layernorm.weight")
        vector(f"{n}.mlp_norm", shape.hidden, f"{layer}.post_attention_layernorm.weight")
        if architecture.biases:
            vector(f"{n}.qkv_bias", queries + 2 * keys, *(f"{part}.bias" for part in qkv))
        if architecture.head_norms:
            vector(f"{n}.query_norm", shape.head_size, f"{layer}.self_attn.q_norm.weight")
            vector(f"{n}.key_norm", shape.head_size, f"{layer}.self_attn.k_norm.weight")
        arrays[f"{n}.qkv.scales"][:queries] *= np.float32(times.query)
        arrays[f"{n}.out.scales"] *= np.float32(times.residual)
        arrays[f"{n}.down.scales"] *= np.float32(times.residual)
    return Weights(shape, arrays)


def _tokenizer(folder: Path, config: Any, shape: Shape) -> tuple[str, Template]:
    require((folder / "tokenizer.json").is_file(), "it has no tokenizer.json")
    # The file as published: transformers' own tokenizer classes rebuild it, differently by release.
    definition = json.loads((folder / "tokenizer.json").read_bytes())
    require(
        definition["model"]["type"] == "BPE"
        and (definition["decoder"] or {}).get("type") == "ByteLevel",
        "its tokenizer is not byte-level BPE",
    )
    tokenizer: Any = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    require(len(tokenizer) <= shape.vocabulary, "its tokenizer has more tokens than its weights")
    require(tokenizer.eos_token, "it has no token that ends a text")
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"))
    if not tokenizer.chat_template:  # A base model.
        return text, Template([], [], tokenizer.eos_token_id)
    chat = tokenizer.apply_chat_template(
        [{"role": "user", "content": "\0"}],
        tokenize=False,
        add_generation_prompt=True,
        chat_template=_TODAY.sub(_FIXED_DATE, tokenizer.get_chat_template()),
        **({"enable_thinking": False} if config.model_type == "qwen3" else {}),
    )
    before, after = (tokenizer.encode(text, add_special_tokens=False) for text in chat.split("\0"))
    return text, Template(before, after, tokenizer.eos_token_id)


@contextmanager
def _reading(folder: Path) -> Iterator[Any]:
    """Gives the model's configuration."""
    try:
        yield transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise UnsupportedModel(f"its files don't load ({str(error).splitlines()[0]})") from None


def convert(folder: Path) -> Bundle:
    """Raises UnsupportedModel with the bare reason."""
    with _reading(folder) as config:
        architecture = architecture_of(config)
        checkpoint = Checkpoint(folder, config)
        tokenizer, template = _tokenizer(folder, config, architecture.shape)
        return Bundle(_weights(checkpoint, architecture), tokenizer, template)


def _store(folder: Path, target: Path) -> float:
    """The guard reads the saved file, so that the weights are in memory only once."""
    unproven = target.with_suffix(".unproven")
    try:
        convert(folder).save(unproven)
        if not (bundle := Bundle.load(unproven)):
            raise OSError(0, "the file was damaged as it was written")
        with _reading(folder) as config:
            bits = guard.check(bundle, Checkpoint(folder, config), config)
        unproven.replace(target)
        return bits
    except UnsupportedModel:
        target.with_suffix(".crc").unlink(missing_ok=True)
        raise
    finally:
        unproven.unlink(missing_ok=True)


def main(folder: str, target: str) -> int:
    """Prints the guard's figure, or the reason for a failure, on stdout."""
    try:
        print(f"{_store(Path(folder), Path(target)):.4f} bits a token from the original")
    except UnsupportedModel as error:
        print(error)
        return EXIT_UNSUPPORTED
    except OSError as error:
        print(error.strerror)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

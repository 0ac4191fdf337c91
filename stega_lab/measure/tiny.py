"""A seeded model that costs almost nothing to run, and writes nonsense in sentences.

It has the real tokenizer's first 4,096 tokens. One dimension holds how common each is, another
puts a capital after a full stop, and the rest are noise, so that context matters.
"""

import json
import re

import numpy as np
from tokenizers import Tokenizer

from stega_core import SMALL_MODEL, Model
from stega_core.model.arithmetic import Floats, rotary_table
from stega_core.model.bundle import Bundle, Template
from stega_core.model.loading import load_bundle
from stega_core.model.weights import Shape, Weights, quantise_matrix

SHAPE = Shape(32, 32, heads=2, kv_heads=1, head_size=16, layers=1, vocabulary=4096, epsilon=1e-5)


def _tokenizer() -> str:
    definition = json.loads(load_bundle(SMALL_MODEL).tokenizer)
    bpe = definition["model"]
    bpe["vocab"] = {piece: n for piece, n in bpe["vocab"].items() if n < SHAPE.vocabulary}
    bpe["merges"] = [m for m in bpe["merges"] if "".join(m).replace(" ", "") in bpe["vocab"]]
    return json.dumps(definition)


def _commonness(token: int, piece: str, full_stop: float) -> float:
    if re.fullmatch(" ?[A-Z][a-z]+| [a-z]{2,}", piece):
        return -1.5 * float(np.log(token / 256))
    return {".": full_stop, ",": 1.5, "s": 0, "ing": 0}.get(piece, -20)


def tiny_model(full_stop: float = 2.5) -> Model:
    """At this commonness of the full stop, four attempts in five at a long story find no end."""
    rng, definition = np.random.default_rng(0), _tokenizer()
    tokenizer = Tokenizer.from_str(definition)
    pieces = [tokenizer.decode([token]) for token in range(SHAPE.vocabulary)]

    def noise(scale: float, *shape: int) -> Floats:
        return rng.normal(0, scale, shape).astype(np.float32)

    embedding, head = noise(0.7, len(pieces), 32), noise(0.4, len(pieces), 32)
    embedding[:, :2] = [(4, 4 * (piece == ".")) for piece in pieces]
    head[:, 0] = [_commonness(*item, full_stop) / 4 for item in enumerate(pieces)]
    head[:, 1] = [3 * bool(re.match(" [A-Z]", piece)) for piece in pieces]
    head[[bool(re.match("[A-Z]", piece)) for piece in pieces], 0] -= 2
    out = noise(0.1, 32, 32)
    out[:2] = 0
    arrays = {"rotary": rotary_table(10000, SHAPE.head_size)}
    arrays |= dict.fromkeys(["norm", "0.attention_norm", "0.mlp_norm"], np.ones(32, np.float32))
    matrices = {"embedding": embedding, "head": head, "0.qkv": noise(0.3, 64, 32), "0.out": out}
    for name, matrix in (matrices | {"0.up": noise(0.1, 64, 32), "0.down": out}).items():
        arrays |= quantise_matrix(name, matrix)
    return Model(
        "tiny", Bundle(Weights(SHAPE, arrays), definition, Template([1], [2], 2)), threads=1
    )

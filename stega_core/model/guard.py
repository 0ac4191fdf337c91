"""Holds a converted model to transformers' own, so that a misread model is refused, not used."""

import math
from functools import partial
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from stega_core.model.arithmetic import Floats
from stega_core.model.backend import Step
from stega_core.model.bundle import Bundle
from stega_core.model.checkpoint import Checkpoint
from stega_core.model.families import require
from stega_core.model.selection import start_backend

MOST_BITS = 0.1
"""A token, on average. Quantising costs about a tenth of this."""

_REQUEST = "Write a short story."
_STORY = (
    "The ferry was late again, so Nora sat down on her suitcase and counted the gulls. An old man "
    "offered her half of his orange, and asked where she was going."
)


def _linear(checkpoint: Checkpoint, name: str, bias: Tensor | None, x: Tensor) -> Tensor:
    product = torch.cat([x @ piece.T for piece in checkpoint.pieces(name)], -1)
    return product if bias is None else product + bias


def _embed(checkpoint: Checkpoint, name: str, tokens: Tensor) -> Tensor:
    return torch.cat([checkpoint.read(name, n, n + 1) for n in tokens[0].tolist()])[None]


@torch.inference_mode()
def original_logits(checkpoint: Checkpoint, config: Any, tokens: list[int], rows: int) -> Tensor:
    """By transformers' own code in float32, with each matrix left on disk until it is used."""
    with torch.device("meta"):
        build: Any = transformers.AutoModelForCausalLM.from_config
        model = build(config).eval()
    model.model.rotary_emb = type(model.model.rotary_emb)(config)
    for path, module in model.named_modules():
        for name, parameter in list(module.named_parameters(recurse=False)):
            if parameter.ndim == 1:
                setattr(module, name, nn.Parameter(checkpoint.read(f"{path}.{name}")))
        if isinstance(module, nn.Linear):
            vars(module)["forward"] = partial(_linear, checkpoint, f"{path}.weight", module.bias)
        elif isinstance(module, nn.Embedding):
            vars(module)["forward"] = partial(_embed, checkpoint, f"{path}.weight")
    logits: Tensor = model(torch.tensor([tokens]), use_cache=False, logits_to_keep=rows).logits[0]
    return logits


def divergence(original: Tensor, ours: Floats) -> float:
    """The mean Kullback-Leibler divergence of rows of logits, in bits."""
    p, q = original.log_softmax(-1), torch.from_numpy(ours).log_softmax(-1)
    return float((p.exp() * (p - q)).sum(-1).mean()) / math.log(2)


def check(bundle: Bundle, checkpoint: Checkpoint, config: Any) -> float:
    """The divergence on a short story. Raises UnsupportedModel if it is over MOST_BITS."""
    tokenizer, template = Tokenizer.from_str(bundle.tokenizer), bundle.template
    request, story = (tokenizer.encode(t, add_special_tokens=False).ids for t in (_REQUEST, _STORY))
    tokens = [*template.before, *request, *template.after, *story]
    original = original_logits(checkpoint, config, tokens, len(story))
    backend = start_backend(bundle.weights, "auto", threads=1)
    [ours] = backend.forward([Step(backend.new_cache(), 0, tokens, len(story))])
    bits = divergence(original, ours)
    require(
        bits <= MOST_BITS,
        f"once quantised it strays {bits:.3f} bits a token from the original, and the limit is "
        f"{MOST_BITS}",
    )
    return bits

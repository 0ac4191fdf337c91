"""The mean Kullback-Leibler divergence of the exact model from the fp32 one, on everyday text."""

import math

import torch
from transformers import AutoModelForCausalLM

from bot.settings import load_settings, open_model
from stega_core import Model
from stega_core.model.backend import Step
from stega_core.model.loading import model_folder
from stega_lab.study.corpus import SECRETS


@torch.inference_mode()
def mean_divergence(model: Model, source: str, most: int | None = None) -> tuple[int, float]:
    """The number of tokens, and the bits per token."""
    original = AutoModelForCausalLM.from_pretrained(model_folder(source), dtype=torch.float32)
    backend, tokens = model.engine.backend, model.encode(b"\n".join(SECRETS).decode())[:most]
    [ours] = backend.forward([Step(backend.new_cache(), 0, tokens, len(tokens))])
    p = original(torch.tensor([tokens])).logits[0].log_softmax(-1)
    q = torch.from_numpy(ours).log_softmax(-1)
    return len(tokens), float((p.exp() * (p - q)).sum(-1).mean()) / math.log(2)


if __name__ == "__main__":
    settings = load_settings()
    tokens, bits = mean_divergence(open_model(settings), settings.model)
    print(f"{settings.model}: {bits:.4f} bits/token over {tokens} tokens")

"""The mean Kullback-Leibler divergence of the exact model from the fp32 one, on stories."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import torch
from transformers import AutoModelForCausalLM

from bot.settings import load_settings, open_model
from stega_core import MasterKey
from stega_core.hiding import hide_with
from stega_core.model.backend import Step
from stega_core.model.loading import model_folder
from stega_core.story.context import begin
from stega_core.story.paste import fold


@torch.inference_mode()
def mean_divergence(model, source, wanted):
    """The number of story tokens, and the bits per token."""
    original = AutoModelForCausalLM.from_pretrained(model_folder(source), dtype=torch.float32)
    backend, key, bits = model.engine.backend, MasterKey(bytes(32)), []

    def write(seed):
        return hide_with(Random(seed), model, key, Random(seed).randbytes(34), version=1)[0]

    with ThreadPoolExecutor(12) as pool:
        stories = list(pool.map(write, range(-(-wanted // 170))))
    for story in stories:
        words = model.encode(fold(story.text))
        feed = begin(model, story.row.prompt, words)
        tokens = [*feed.prefix, *feed.tokens]
        [ours] = backend.forward([Step(backend.new_cache(), 0, tokens, len(words))])
        theirs = original(torch.tensor([tokens]), logits_to_keep=len(words)).logits[0]
        p, q = theirs.log_softmax(-1), torch.from_numpy(ours).log_softmax(-1)
        bits += ((p.exp() * (p - q)).sum(-1) / torch.tensor(2.0).log()).tolist()
    return len(bits), sum(bits) / len(bits)


if __name__ == "__main__":
    settings = load_settings()
    tokens, bits = mean_divergence(open_model(settings), settings.model, 2000)
    print(f"{settings.model}: {bits:.4f} bits/token over {tokens} tokens")

"""Each family against transformers' own code, and the guard that does the same at a first load."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from transformers import AutoConfig

from stega_core.model import checkpoint, convert, guard, native
from stega_core.model.backend import Step
from stega_core.model.families import Multipliers, architecture_of
from stega_core.model.loading import EXIT_UNSUPPORTED
from stega_core.model.reference import Reference
from tests.core.families import FAMILIES, save_model

TOKENS = Random(0).choices(range(270), k=100)


def logits_of(backend):
    cache = backend.new_cache()
    steps = [Step(cache, 0, TOKENS[:-1], len(TOKENS) - 1), Step(cache, 99, TOKENS[-1:], 1)]
    return np.concatenate([backend.forward([step])[0] for step in steps])


@pytest.mark.parametrize("family", FAMILIES)
def test_the_reference_is_close_to_transformers_and_the_kernels_give_its_bits(
    family, tmp_path, paths
):
    model = save_model(family, tmp_path)
    with torch.inference_mode():
        original = model(torch.tensor([TOKENS]), use_cache=False).logits[0]
    weights = convert.convert(tmp_path).weights
    ours = logits_of(Reference(weights))
    bits = guard.divergence(original, ours)
    print(f"{family}: {bits:.4f} bits/token")
    assert 0 < bits <= 0.02
    for path in paths:
        np.testing.assert_array_equal(logits_of(native.Native(weights, path, 1)), ours, path)

    config = AutoConfig.from_pretrained(tmp_path)
    on_disk = checkpoint.Checkpoint(tmp_path, config)
    streamed = guard.original_logits(on_disk, config, TOKENS, len(TOKENS))
    torch.testing.assert_close(streamed, original, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("family", "forgotten"),
    [
        ("llama 3", {"stretch": None}),
        ("granite 4", {"multipliers": Multipliers()}),
        ("qwen2", {"biases": False}),
        ("qwen3", {"head_norms": False}),
    ],
)
def test_the_guard_refuses_a_misread_model_with_the_figure(
    family, forgotten, tmp_path, monkeypatch, capsys
):
    save_model(family, tmp_path / "model")
    target = tmp_path / "model.v1"
    assert convert.main(tmp_path / "model", target) == 0
    target.unlink()
    monkeypatch.setattr(
        convert, "architecture_of", lambda config: replace(architecture_of(config), **forgotten)
    )
    assert convert.main(tmp_path / "model", target) == EXIT_UNSUPPORTED
    figure = capsys.readouterr().out.partition("it strays ")[2].split()[0]
    assert float(figure) > guard.MOST_BITS
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_the_fingerprint_depends_on_neither_shards_nor_pieces_nor_the_date(tmp_path, monkeypatch):
    save_model("qwen2", tmp_path / "whole")
    save_model("qwen2", tmp_path / "shards", max_shard_size="100KB")
    assert len(list((tmp_path / "shards").glob("*.safetensors"))) > 2
    fingerprint = convert.convert(tmp_path / "whole").fingerprint
    monkeypatch.setattr(checkpoint, "_PIECE", 1000)
    assert convert.convert(tmp_path / "shards").fingerprint == fingerprint

"""Seeded random models of each family, built and saved by transformers."""

import json

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

_GRANITE = {
    "embedding_multiplier": 3.0,
    "attention_multiplier": 0.4,
    "residual_multiplier": 0.7,
    "logits_scaling": 1.25,
    "tie_word_embeddings": True,
}
FAMILIES = {
    "llama": ("llama", {}),
    "llama 3": (
        "llama",
        {
            "tie_word_embeddings": True,
            "rope_parameters": {
                "rope_type": "llama3",
                "rope_theta": 500.0,
                "factor": 8.0,
                "low_freq_factor": 1.0,
                "high_freq_factor": 4.0,
                "original_max_position_embeddings": 64,
            },
        },
    ),
    "granite 3": ("granite", _GRANITE | {"tie_word_embeddings": False}),
    "granite 4": (
        "granitemoehybrid",
        _GRANITE
        | {
            "layer_types": ["attention"] * 2,
            "num_local_experts": 0,
            "shared_intermediate_size": 80,
            "position_embedding_type": "rope",
            "mamba_n_heads": 8,
        },
    ),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"head_dim": 24}),
}
TEMPLATE = "{{ strftime_now('%d %b %Y %f') }} user: {{ messages[0].content }}<|end|> assistant:"


def _save_tokenizer(folder):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|end|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"eos_token": "<|end|>", "chat_template": TEMPLATE}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))


def save_model(family, folder, seed=0, **saving):
    """Gives the original. Its norms and biases are random too, so that ignoring one shows."""
    kind, settings = FAMILIES[family]
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=270,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=4096,
        **settings,
    )
    torch.manual_seed(seed)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.normal_(float("norm" in name), 0.2 if parameter.ndim == 2 else 0.4)
    model.save_pretrained(folder, **saving)
    _save_tokenizer(folder)
    return model

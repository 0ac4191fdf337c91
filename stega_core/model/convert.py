"""Turns a transformers model into a bundle.

It runs as a process of its own, `python -m stega_core.model.convert FOLDER TARGET`, so that the
memory of torch and transformers goes back to the system afterwards.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from stega_core.errors import UnsupportedModel
from stega_core.model.arithmetic import CONTEXT, MAX_HEAD_SIZE, MAX_WIDTH, Floats, rotary_table
from stega_core.model.bundle import Bundle, Template
from stega_core.model.loading import EXIT_UNSUPPORTED
from stega_core.model.weights import Shape, Weights, quantise_matrix


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise UnsupportedModel(reason)


def _shape(config: Any) -> Shape:
    _require(config.model_type == "llama", f"its architecture is {config.model_type}, not llama")
    _require(config.hidden_act == "silu", f"its activation is {config.hidden_act}, not silu")
    _require(not (config.attention_bias or config.mlp_bias), "its layers have biases")
    _require(config.rope_parameters["rope_type"] == "default", "it scales its rotary positions")
    _require(not hasattr(config, "quantization_config"), "its weights are already quantised")
    _require(config.max_position_embeddings >= CONTEXT, f"its context is under {CONTEXT} tokens")
    _require(
        config.head_dim <= MAX_HEAD_SIZE and config.head_dim % 2 == 0,
        f"its head size is odd or over {MAX_HEAD_SIZE}",
    )
    _require(config.hidden_size <= MAX_WIDTH, f"it is more than {MAX_WIDTH} wide")
    _require(
        config.num_attention_heads % config.num_key_value_heads == 0,
        "its heads don't share keys evenly",
    )
    return Shape(
        hidden=config.hidden_size,
        inner=config.intermediate_size,
        heads=config.num_attention_heads,
        kv_heads=config.num_key_value_heads,
        head_size=config.head_dim,
        layers=config.num_hidden_layers,
        vocabulary=config.vocab_size,
        epsilon=config.rms_norm_eps,
    )


def _rows(*modules: Any) -> Floats:
    rows: Floats = torch.cat([module.weight.detach().float() for module in modules]).numpy()
    _require(np.isfinite(rows).all(), "some of its weights are not finite")
    return rows


def _weights(folder: Path, config: Any, shape: Shape) -> Weights:
    loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype="auto", use_safetensors=True, output_loading_info=True
    )
    model, report = loaded
    # transformers fills absent weights with random numbers, which no reader could repeat.
    _require(not report["missing_keys"], "some of its weights are missing")
    arrays = {
        **quantise_matrix("embedding", _rows(model.model.embed_tokens)),
        "norm": _rows(model.model.norm),
        "rotary": rotary_table(config.rope_parameters["rope_theta"], shape.head_size),
    }
    if not config.tie_word_embeddings:
        arrays |= quantise_matrix("head", _rows(model.lm_head))
    for n, layer in enumerate(model.model.layers):
        attention, mlp = layer.self_attn, layer.mlp
        qkv = _rows(attention.q_proj, attention.k_proj, attention.v_proj)
        arrays |= quantise_matrix(f"{n}.qkv", qkv)
        arrays |= quantise_matrix(f"{n}.out", _rows(attention.o_proj))
        arrays |= quantise_matrix(f"{n}.up", _rows(mlp.gate_proj, mlp.up_proj))
        arrays |= quantise_matrix(f"{n}.down", _rows(mlp.down_proj))
        arrays[f"{n}.attention_norm"] = _rows(layer.input_layernorm)
        arrays[f"{n}.mlp_norm"] = _rows(layer.post_attention_layernorm)
    return Weights(shape, arrays)


def _tokenizer(folder: Path, shape: Shape) -> tuple[str, Template]:
    _require((folder / "tokenizer.json").is_file(), "it has no tokenizer.json")
    # The file as published: transformers' own tokenizer classes rebuild it, differently by release.
    definition = json.loads((folder / "tokenizer.json").read_bytes())
    _require(
        definition["model"]["type"] == "BPE"
        and (definition["decoder"] or {}).get("type") == "ByteLevel",
        "its tokenizer is not byte-level BPE",
    )
    tokenizer: Any = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    _require(len(tokenizer) <= shape.vocabulary, "its tokenizer has more tokens than its weights")
    _require(tokenizer.chat_template and tokenizer.eos_token, "it has no chat template")
    chat = tokenizer.apply_chat_template(
        [{"role": "user", "content": "\0"}], tokenize=False, add_generation_prompt=True
    )
    before, after = (tokenizer.encode(text, add_special_tokens=False) for text in chat.split("\0"))
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"))
    return text, Template(before, after, tokenizer.eos_token_id)


def convert(folder: Path) -> Bundle:
    """Raises UnsupportedModel with the bare reason."""
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        shape = _shape(config)
        _require(any(folder.glob("*.safetensors")), "it has no safetensors weights")
        tokenizer, template = _tokenizer(folder, shape)
        return Bundle(_weights(folder, config, shape), tokenizer, template)
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise UnsupportedModel(f"its files don't load ({str(error).splitlines()[0]})") from None


def main(folder: str, target: str) -> int:
    """Prints the reason for a failure on stdout."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        convert(Path(folder)).save(Path(target))
    except UnsupportedModel as error:
        print(error)
        return EXIT_UNSUPPORTED
    except OSError as error:
        print(error.strerror)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

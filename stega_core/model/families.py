"""How each family of models differs from Llama, and which configurations are refused."""

import math
from dataclasses import dataclass
from typing import Any

from stega_core.errors import UnsupportedModel
from stega_core.model.arithmetic import CONTEXT, MAX_HEAD_SIZE, MAX_WIDTH, Stretch
from stega_core.model.weights import Shape

_GRANITE_4 = "granitemoehybrid"  # Its dense, attention-only models have this type too.
_TYPES = ("llama", "granite", _GRANITE_4, "qwen2", "qwen3")


@dataclass(frozen=True)
class Multipliers:
    """Granite's four. The converter folds them into the arrays, so no back end knows of them."""

    embedding: float = 1.0
    query: float = 1.0
    residual: float = 1.0
    logits: float = 1.0


@dataclass(frozen=True)
class Architecture:
    shape: Shape
    theta: float
    stretch: Stretch | None
    multipliers: Multipliers
    tied: bool
    biases: bool
    """On queries, keys and values."""
    head_norms: bool
    """On queries and keys."""
    up: tuple[str, ...]
    down: str
    """These two are the feed-forward matrices' names in the checkpoint."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UnsupportedModel(reason)


def _shape(config: Any) -> Shape:
    heads, granite_4 = config.num_attention_heads, config.model_type == _GRANITE_4
    shape = Shape(
        hidden=config.hidden_size,
        inner=config.shared_intermediate_size if granite_4 else config.intermediate_size,
        heads=heads,
        kv_heads=config.num_key_value_heads,
        head_size=getattr(config, "head_dim", None) or config.hidden_size // heads,
        layers=config.num_hidden_layers,
        vocabulary=config.vocab_size,
        epsilon=config.rms_norm_eps,
    )
    require(
        shape.head_size <= MAX_HEAD_SIZE and shape.head_size % 2 == 0,
        f"its head size is odd or over {MAX_HEAD_SIZE}",
    )
    require(shape.hidden <= MAX_WIDTH, f"it is more than {MAX_WIDTH} wide")
    require(heads % shape.kv_heads == 0, "its heads don't share keys evenly")
    return shape


def _stretch(rope: dict[str, Any]) -> Stretch | None:
    if rope["rope_type"] == "default":
        return None
    require(
        rope["rope_type"] == "llama3", "it scales its rotary positions, but not as Llama 3 does"
    )
    names = "factor", "low_freq_factor", "high_freq_factor", "original_max_position_embeddings"
    return Stretch(*(rope[name] for name in names))


def architecture_of(config: Any) -> Architecture:
    """From a transformers configuration. Raises UnsupportedModel with the bare reason."""
    kind = config.model_type
    require(kind in _TYPES, f"its architecture is {kind}, not Llama, Granite, Qwen2 or Qwen3")
    require(config.hidden_act == "silu", f"its activation is {config.hidden_act}, not silu")
    require(
        not any(getattr(config, name, False) for name in ("attention_bias", "mlp_bias")),
        "its layers have biases on their outputs",
    )
    require(
        set(getattr(config, "layer_types", None) or ()) <= {"attention", "full_attention"},
        "some of its layers are not full attention",
    )
    require(not hasattr(config, "quantization_config"), "its weights are already quantised")
    require(config.max_position_embeddings >= CONTEXT, f"its context is under {CONTEXT} tokens")
    up: tuple[str, ...] = ("mlp.gate_proj", "mlp.up_proj")
    shape, multipliers, down = _shape(config), Multipliers(), "mlp.down_proj"
    if kind == _GRANITE_4:
        require(not config.num_local_experts, "it is a mixture of experts")
        require(config.position_embedding_type == "rope", "it has no rotary positions")
        up, down = ("shared_mlp.input_linear",), "shared_mlp.output_linear"
    if kind in ("granite", _GRANITE_4):
        multipliers = Multipliers(
            embedding=config.embedding_multiplier,
            query=config.attention_multiplier * math.sqrt(shape.head_size),
            residual=config.residual_multiplier,
            logits=1 / config.logits_scaling,
        )
    return Architecture(
        shape,
        config.rope_parameters["rope_theta"],
        _stretch(config.rope_parameters),
        multipliers,
        tied=config.tie_word_embeddings,
        biases=kind == "qwen2",
        head_norms=kind == "qwen3",
        up=up,
        down=down,
    )

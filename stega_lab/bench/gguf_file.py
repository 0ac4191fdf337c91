"""Writes a model's original weights as the Q8_0 file that llama.cpp reads."""

import json
from pathlib import Path

import gguf
from safetensors.torch import load_file

from stega_core import Model
from stega_core.model.loading import model_folder


def write_gguf(model: Model, path: Path) -> None:
    folder, shape = model_folder(model.name), model.shape
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(4096)
    writer.add_embedding_length(shape.hidden)
    writer.add_feed_forward_length(shape.inner)
    writer.add_block_count(shape.layers)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.kv_heads)
    writer.add_layer_norm_rms_eps(shape.epsilon)
    writer.add_rope_freq_base(json.loads((folder / "config.json").read_bytes())["rope_theta"])

    merges = json.loads(model.tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([str(model.tokenizer.id_to_token(n)) for n in range(shape.vocabulary)])
    writer.add_token_merges([" ".join(pair) for pair in merges])

    names, q8 = (
        gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, shape.layers),
        gguf.GGMLQuantizationType.Q8_0,
    )
    for file in folder.glob("*.safetensors"):
        for name, tensor in load_file(file).items():
            array, ours = tensor.float().numpy(), str(names.get_name(name, [".weight"]))
            if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, not halves.
                halves = array.reshape(-1, 2, shape.head_size // 2, shape.hidden)
                array = halves.swapaxes(1, 2).reshape(array.shape)
            if array.ndim == 1:
                writer.add_tensor(ours, array)
            else:
                writer.add_tensor(ours, gguf.quantize(array, q8), raw_dtype=q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

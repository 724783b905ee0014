"""Converts SmolVLM's safetensors to llama.cpp's two GGUF files, without torch."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

_TEXT_NAMES = {
    "lm_head": "output",
    "model.text_model.embed_tokens": "token_embd",
    "model.text_model.norm": "output_norm",
    "model.text_model.layers": "blk",
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "mlp.down_proj": "ffn_down",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
}
_VISION_NAMES = {
    "model.connector.modality_projection.proj": "mm.model.fc",
    "model.vision_model.embeddings.patch_embedding": "v.patch_embd",
    "model.vision_model.embeddings.position_embedding": "v.position_embd",
    "model.vision_model.post_layernorm": "v.post_ln",
    "model.vision_model.encoder.layers": "v.blk",
    "layer_norm1": "ln1",
    "layer_norm2": "ln2",
    "mlp.fc1": "ffn_up",
    "mlp.fc2": "ffn_down",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.out_proj": "attn_out",
}


def write_language_model(checkpoint: Path, target: Path) -> None:
    config = _json(checkpoint / "config.json")["text_config"]
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_type("model")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_rope_dimension_count(config["head_dim"])
    _add_tokenizer(writer, checkpoint)
    for name, weights in _tensors(checkpoint, ("lm_head", "model.text_model"), _TEXT_NAMES):
        if ".attn_q." in name or ".attn_k." in name:
            weights = _interleave_rotary(weights, heads if ".attn_q." in name else kv_heads)
        _add_tensor(writer, name, weights)
    _finish(writer)


def write_projector(checkpoint: Path, target: Path, side: int) -> None:
    """The server scales every image to `side` pixels on its long side."""
    config = _json(checkpoint / "config.json")
    vision = config["vision_config"]
    writer = gguf.GGUFWriter(target, "clip")
    writer.add_type("mmproj")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_image_mean([0.5, 0.5, 0.5])
    writer.add_vision_image_std([0.5, 0.5, 0.5])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_preproc_image_size(side)
    for name, weights in _tensors(checkpoint, ("model.connector", "model.vision_model"), _VISION_NAMES):
        _add_tensor(writer, name, weights)
    _finish(writer)


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path) -> None:
    tokenizer, config = _json(checkpoint / "tokenizer.json"), _json(checkpoint / "tokenizer_config.json")
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_add_space_prefix(False)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in added else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(ids[config["bos_token"]])
    writer.add_eos_token_id(ids[config["eos_token"]])
    writer.add_unk_token_id(ids[config["unk_token"]])
    writer.add_pad_token_id(ids[config["pad_token"]])
    writer.add_chat_template(config["chat_template"])
    writer.add_bool("tokenizer.ggml.clean_spaces", False)


def _tensors(
    checkpoint: Path, parts: tuple[str, ...], names: dict[str, str]
) -> Iterator[tuple[str, Weights]]:
    """The tensors under `parts` with llama.cpp's names. Read by hand, because numpy has no bfloat16."""
    with (checkpoint / "model.safetensors").open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        for name, entry in json.loads(file.read(header_size)).items():
            if not name.startswith(parts):
                continue
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} is {entry['dtype']}, and only BF16 is converted")
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            upper_halves = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32)
            for theirs, ours in names.items():
                name = name.replace(theirs, ours)
            yield name, (upper_halves << 16).view(np.float32).reshape(entry["shape"])


def _interleave_rotary(weights: Weights, heads: int) -> Weights:
    """Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _add_tensor(writer: gguf.GGUFWriter, name: str, weights: Weights) -> None:
    if weights.ndim == 2 and "position_embd" not in name:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, weights)


def _finish(writer: gguf.GGUFWriter) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

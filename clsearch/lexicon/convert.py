"""Turn a sentence-transformers BERT model into an int8 CTranslate2 model, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from clsearch.errors import ClsearchError

_BLOCK = 20_000  # rows; LaBSE's embedding table is 1.5 GB in floats, and is never held whole


def recipe(source: Path) -> dict[str, Any] | None:
    """How to run the model in a folder, or None if it is not a kind that `convert` knows."""
    if not all((source / name).exists() for name in ("modules.json", "config.json", "tokenizer.json")):
        return None
    config = _json(source / "config.json")
    modules = {
        module["type"].rpartition(".")[2]: source / module["path"]
        for module in _json(source / "modules.json")
    }
    if (
        (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu")
        or config.get("position_embedding_type", "absolute") != "absolute"
        or not {"Pooling"} <= set(modules) <= {"Transformer", "Pooling", "Dense", "Normalize"}
    ):
        return None
    pooling = _json(modules["Pooling"] / "config.json")
    modes = [
        name.removeprefix("pooling_mode_") for name, on in pooling.items() if on is True and "mode" in name
    ]
    mode = pooling.get("pooling_mode") or "+".join(modes).partition("_token")[0]
    dense = modules.get("Dense")
    if len(modes) > 1 or mode not in ("cls", "mean"):
        return None
    if dense and (mode != "cls" or not _json(dense / "config.json")["activation_function"].endswith("Tanh")):
        return None
    settings = source / "sentence_bert_config.json"
    longest = _json(settings).get("max_seq_length") if settings.exists() else None
    return {
        "pooling": "dense" if dense else mode,
        "dense": dense.name if dense else None,
        "dimension": _json(dense / "config.json")["out_features"] if dense else config["hidden_size"],
        "max_tokens": longest or config["max_position_embeddings"],
    }


def convert(source: Path, target: Path, how: dict[str, Any]) -> None:
    from ctranslate2.specs import common_spec, transformer_spec

    config = _json(source / "config.json")
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    spec = transformer_spec.TransformerEncoderModelSpec(encoder, pooling_layer=bool(how["dense"]))
    try:
        if how["dense"]:
            dense = load_file(source / how["dense"] / "model.safetensors")
            spec.pooler_dense.weight, spec.pooler_dense.bias = dense["linear.weight"], dense["linear.bias"]
        with safe_open(source / "model.safetensors", "numpy") as weights:
            _fill(encoder, weights)
    except SafetensorError as error:
        raise ClsearchError(
            f"the weights in {source} cannot be read ({error}); copy or download the model again"
        ) from error

    # Inputs are token ids. CTranslate2 wants a vocabulary all the same, and reads a trivial one faster.
    spec.register_vocabulary([""] * config["vocab_size"])
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    (target / "recipe.json").write_text(json.dumps(how))


def _fill(encoder: Any, weights: Any) -> None:
    def tensor(*names: str) -> NDArray[np.float32]:
        return np.concatenate([weights.get_tensor(name) for name in names], dtype=np.float32)

    def linear(layer: Any, *names: str) -> None:
        layer.weight = tensor(*(f"{name}.weight" for name in names))
        layer.bias = tensor(*(f"{name}.bias" for name in names))

    def norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

    words, token_types = encoder.embeddings
    words.weight, words.weight_scale = _quantised(weights.get_slice("embeddings.word_embeddings.weight"))
    token_types.weight = tensor("embeddings.token_type_embeddings.weight")
    encoder.position_encodings.encodings = tensor("embeddings.position_embeddings.weight")
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        linear(
            layer.self_attention.linear[0], *(f"{name}.attention.self.{x}" for x in ("query", "key", "value"))
        )
        linear(layer.self_attention.linear[1], f"{name}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")


def _quantised(table: Any) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    rows, columns = table.get_shape()
    values, scales = np.empty((rows, columns), np.int8), np.empty(rows, np.float32)
    for start in range(0, rows, _BLOCK):
        part = slice(start, min(start + _BLOCK, rows))
        block = table[part].astype(np.float32)
        scales[part] = 127 / np.abs(block).max(axis=1).clip(1e-6)
        values[part] = np.rint(block * scales[part, None])
    return values, scales


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())

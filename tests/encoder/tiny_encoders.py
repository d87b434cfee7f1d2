"""Tiny BERTs with random weights, in the kinds of folder that sentence-transformers reads.

It needs only NumPy and tokenizers, so that `record_reference.py` can run beside sentence-transformers.
"""

import json
import string
import struct
from pathlib import Path

import numpy as np
from tokenizers import BertWordPieceTokenizer

SIZE, INNER, LAYERS, POSITIONS = 8, 12, 2, 64
WORDS = "the cat dog sat on a mat bank loan rate query : . ,"
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), "Cat"]
PIECES += [
    prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase if prefix + letter != "a"
]
SENTENCES = ["The Cat sat on a mat.", "bank", "A loan, at a low rate, for dogs", "猫 cats"]
PROMPT = {"prompts": {"query": "query: ", "passage": "the mat: "}, "default_prompt_name": "query"}
DENSE = {"in_features": SIZE, "out_features": 5, "bias": True}

# The arguments of `files_of` for each kind of folder that must give sentence-transformers' vectors.
KINDS = {
    "no modules": {"pooling": None},
    "mean": {},
    "first token": {"pooling": {"pooling_mode_cls_token": True}, "layers": ["Normalize"]},
    "two flags": {"pooling": {"pooling_mode_mean_sqrt_len_tokens": True, "pooling_mode_max_tokens": True}},
    "list of modes": {"pooling": {"pooling_mode": ["lasttoken", "mean"]}},
    "dense": {"layers": [DENSE | {"activation_function": "torch.nn.modules.activation.Tanh"}, "Normalize"]},
    "normalize, then dense": {
        "layers": [
            "Normalize",
            DENSE | {"activation_function": "torch.nn.modules.activation.GELU"},
            {"in_features": 5, "out_features": 4, "bias": False, "activation_function": "torch.nn.Identity"},
        ]
    },
    "relu, then sigmoid": {
        "layers": [
            DENSE | {"activation_function": "torch.nn.ReLU"},
            DENSE | {"in_features": 5, "activation_function": "torch.nn.Sigmoid"},
        ]
    },
    "prompt": {"folder_config": PROMPT},
    "prompt that is not the default": {"folder_config": PROMPT | {"default_prompt_name": None}},
    "prompt left out of the mean": {
        "folder_config": PROMPT,
        "pooling": {"pooling_mode_mean_tokens": True, "include_prompt": False},
    },
    "truncated": {"folder_config": {"truncate_dim": 3}},
    "cased": {"lower_case": False},
    "cased, but told to lower": {"lower_case": False, "transformer_config": {"do_lower_case": True}},
    "cased by its config alone": {"tokenizer_config": {"do_lower_case": False}},
    "bert in a subfolder": {"bert_folder": "0_Transformer"},
    "bfloat16": {"dtype": "BF16"},
    "float16": {"dtype": "F16"},
    "names from TensorFlow": {"tensorflow_names": True},
}


def files_of(
    seed=0,
    pooling={"pooling_mode_mean_tokens": True},  # noqa: B006
    layers=(),
    config=None,
    folder_config=None,
    transformer_config=None,
    tokenizer_config=None,
    lower_case=True,
    bert_folder="",
    dtype="F32",
    tensorflow_names=False,
):
    """The content of each file of a folder, by its path. A layer is a module's name, or a Dense's config."""
    random = np.random.RandomState(seed)  # Unlike a Generator's, its numbers are the same in every NumPy.
    weights = _bert_weights(random)
    if tensorflow_names:
        weights = {
            "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
            for name, array in weights.items()
        }
    tokenizer = BertWordPieceTokenizer({piece: n for n, piece in enumerate(PIECES)}, lowercase=lower_case)
    sizes = {"hidden_size": SIZE, "intermediate_size": INNER, "num_hidden_layers": LAYERS}
    sizes |= {"vocab_size": len(PIECES), "max_position_embeddings": POSITIONS, "num_attention_heads": 2}
    bert = {
        "config.json": {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12, **sizes}
        | (config or {}),
        "tokenizer.json": tokenizer.to_str().encode(),
        "tokenizer_config.json": tokenizer_config or {"do_lower_case": lower_case},
        "sentence_bert_config.json": transformer_config,
        "model.safetensors": safetensors_of(weights, dtype),
    }
    files = {str(Path(bert_folder, name)): content for name, content in bert.items()}
    if pooling:
        modules = [("Transformer", bert_folder), ("Pooling", "1_Pooling")]
        files["1_Pooling/config.json"] = {"word_embedding_dimension": SIZE} | pooling
        for number, layer in enumerate(layers, 2):
            kind = layer if isinstance(layer, str) else "Dense"
            modules.append((kind, f"{number}_{kind}"))
            if isinstance(layer, dict):
                dense = {
                    "linear.weight": random.normal(0, 0.5, (layer["out_features"], layer["in_features"]))
                }
                dense |= (
                    {"linear.bias": random.normal(0, 0.5, layer["out_features"])} if layer["bias"] else {}
                )
                files[f"{number}_Dense/config.json"] = layer
                files[f"{number}_Dense/model.safetensors"] = safetensors_of(dense)
        files["modules.json"] = [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (kind, path) in enumerate(modules)
        ]
        files["config_sentence_transformers.json"] = folder_config
    return {
        path: content if isinstance(content, bytes) else json.dumps(content).encode()
        for path, content in files.items()
        if content is not None
    }


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def safetensors_of(arrays, dtype="F32"):
    """The library's NumPy interface cannot write bfloat16, which is the upper half of a float32."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in arrays.items():
        if dtype == "BF16":
            content = (array.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        else:
            content = array.astype({"F32": "<f4", "F16": "<f2", "I8": "i1"}[dtype]).tobytes()
        header[name] = {
            "dtype": dtype,
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + len(content)],
        }
        data += content
    described = json.dumps(header).encode()
    return struct.pack("<Q", len(described)) + described + data


def _bert_weights(random):
    rows = {"word": len(PIECES), "position": POSITIONS, "token_type": 2}
    weights = {
        f"embeddings.{kind}_embeddings.weight": random.normal(size=(n, SIZE)) for kind, n in rows.items()
    }
    shapes = {"embeddings.LayerNorm": (SIZE,)}
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in "self.query", "self.key", "self.value", "output.dense":
            shapes[f"{layer}.attention.{name}"] = SIZE, SIZE
        shapes[f"{layer}.intermediate.dense"], shapes[f"{layer}.output.dense"] = (INNER, SIZE), (SIZE, INNER)
        shapes[f"{layer}.attention.output.LayerNorm"] = shapes[f"{layer}.output.LayerNorm"] = (SIZE,)
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal(name.endswith("Norm"), 0.3, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    return weights

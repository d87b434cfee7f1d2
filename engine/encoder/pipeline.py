"""What a sentence-transformers folder adds to its BERT: a prompt before it, pooling and layers after it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveInt, model_validator
from scipy.special import erf, expit

from engine.encoder.encoder_files import CONFIG, WEIGHTS, EncoderFiles
from engine.means import unit

Array = NDArray[np.float32]

# Each gives the pooled vector of some states, times their number.
POOLINGS: dict[str, Callable[[Array], Array]] = {
    "cls": lambda states: len(states) * states[0],
    "max": lambda states: len(states) * states.max(0),
    "mean": lambda states: states.sum(0),
    "mean_sqrt_len_tokens": lambda states: len(states) ** 0.5 * states.sum(0),
    "lasttoken": lambda states: len(states) * states[-1],
}
# Before version 6, sentence-transformers saved a flag for each mode, and joined their vectors in this order.
POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Identity": lambda values: values,
    "Tanh": np.tanh,
    "ReLU": lambda values: np.maximum(values, 0),
    "GELU": lambda values: values * (1 + erf(values / 2**0.5)) / 2,
    "Sigmoid": expit,
}


class _ModuleEntry(BaseModel):
    """An entry of modules.json."""

    type: str
    path: Annotated[str, Field(pattern=r"^(\w[\w.-]*)?$")]

    @property
    def kind(self) -> str:
        """The class's name without its module, which differs between versions; a foreign class's in full."""
        return self.type.rpartition(".")[2] if self.type.startswith("sentence_transformers.") else self.type

    @property
    def folder(self) -> str:
        return f"{self.path}/" if self.path else ""


class _FolderConfig(BaseModel):
    """config_sentence_transformers.json"""

    model_type: Literal["SentenceTransformer"] = "SentenceTransformer"
    prompts: dict[str, str | None] = {}
    default_prompt_name: str | None = None
    truncate_dim: PositiveInt | None = None


class _TransformerConfig(BaseModel):
    """sentence_bert_config.json"""

    do_lower_case: bool = False
    transformer_task: Literal["feature-extraction"] = "feature-extraction"
    module_output_name: Literal["token_embeddings"] = "token_embeddings"
    tokenizer_name_or_path: None = None


class _PoolingConfig(BaseModel):
    pooling_mode: str | Annotated[list[str], Field(min_length=1)]
    include_prompt: bool = True

    @model_validator(mode="before")
    @classmethod
    def _from_flags(cls, config: Any) -> Any:
        if not isinstance(config, dict):
            return config
        flagged = [mode for flag, mode in POOLING_FLAGS.items() if config.get(flag)]
        return {"pooling_mode": flagged or "mean"} | config


class _LayerConfig(BaseModel):
    """A layer could also work on the states before pooling, or write its result elsewhere."""

    module_input_name: Literal["sentence_embedding"] = "sentence_embedding"
    module_output_name: Literal["sentence_embedding"] | None = None


class _DenseConfig(_LayerConfig):
    out_features: PositiveInt
    bias: bool = True
    activation_function: str = "torch.nn.Tanh"
    use_residual: Literal[False] = False


class Dense(NamedTuple):
    """activation(weight · vector + bias), of the unit vector if a Normalize module came just before."""

    weight: Array
    bias: Array
    activation: str
    normalizes_first: bool

    def __call__(self, vectors: Array) -> Array:
        inputs = unit(vectors) if self.normalizes_first else vectors
        return ACTIVATIONS[self.activation](inputs @ self.weight.T + self.bias)


@dataclass(frozen=True)
class Pipeline:
    """The defaults are those of a folder with no modules.json: the mean of BERT's last states.

    A final Normalize is left out, because only a vector's direction is ever used.
    """

    bert_folder: str = ""
    lower_case: bool = False
    prompt: str = ""
    pools_prompt: bool = True
    poolings: tuple[str, ...] = ("mean",)
    dense_layers: tuple[Dense, ...] = ()
    kept_dimensions: int | None = None

    @classmethod
    def read(cls, files: EncoderFiles, hidden_size: Callable[[str], int]) -> Self:
        """The folder's pipeline. `hidden_size` gives that of the BERT in a subfolder."""
        modules = files.settings("modules.json", list[_ModuleEntry], b"[]")
        if not modules:
            return cls()
        for position, module in enumerate(modules):
            if module.kind not in (["Transformer"], ["Pooling"], ["Dense", "Normalize"])[min(position, 2)]:
                raise files.refusal(f"module {position} of its modules.json is {module.kind:.100}")
        if len(modules) < 2:
            raise files.refusal("its modules.json has no Pooling")
        bert, pooling, *layers = modules
        width = hidden_size(bert.folder)
        transformer = files.settings(f"{bert.folder}sentence_bert_config.json", _TransformerConfig, b"{}")
        pooled = files.settings(pooling.folder + CONFIG, _PoolingConfig)
        modes = [pooled.pooling_mode] if isinstance(pooled.pooling_mode, str) else pooled.pooling_mode
        if unknown := set(modes) - POOLINGS.keys():
            raise files.refusal(f"its pooling is {min(unknown):.100}")
        config = files.settings("config_sentence_transformers.json", _FolderConfig, b"{}")
        prompt = config.prompts.get(config.default_prompt_name or "") or ""
        return cls(
            bert.folder,
            transformer.do_lower_case,
            prompt,
            pooled.include_prompt or not prompt,
            tuple(modes),
            _dense_layers(files, layers, width * len(modes)),
            config.truncate_dim,
        )

    def weighted_vector(self, states: Array) -> Array:
        """The sentence vector of these states, times their number."""
        vector = np.concatenate([POOLINGS[mode](states) for mode in self.poolings])
        for layer in self.dense_layers:
            vector = len(states) * layer(vector[None] / len(states))[0]
        return vector[: self.kept_dimensions]


def _dense_layers(files: EncoderFiles, modules: list[_ModuleEntry], inputs: int) -> tuple[Dense, ...]:
    layers, normalized = [], False
    for module in modules:
        if module.kind == "Normalize":
            files.settings(module.folder + CONFIG, _LayerConfig, b"{}")
            normalized = True
            continue
        config = files.settings(module.folder + CONFIG, _DenseConfig)
        activation, outputs = config.activation_function.rpartition(".")[2], config.out_features
        if not config.activation_function.startswith("torch.nn.") or activation not in ACTIVATIONS:
            raise files.refusal(f"the activation of {module.path} is {config.activation_function:.100}")
        shapes = {"linear.weight": (outputs, inputs)} | ({"linear.bias": (outputs,)} if config.bias else {})
        weights = files.weights(module.folder + WEIGHTS, shapes)
        bias = weights.get("linear.bias", np.zeros(outputs, np.float32))
        layers.append(Dense(weights["linear.weight"], bias, activation, normalized))
        inputs, normalized = outputs, False
    return tuple(layers)

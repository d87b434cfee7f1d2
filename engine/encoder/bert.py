"""BERT's forward pass. Several sentences share a row, so that little is padding and few shapes compile."""

import mmap
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationInfo, field_validator

# In word pieces. A sentence gets the narrowest row that holds it, and sentences that fit one row share it.
WIDTHS = (64, 128)
LONE_ROW_WIDTHS = (16, 32, 48, 64, 96, 128)
ROWS_ON_CPU, ROWS_ON_GPU = (1, 4, 8), (16, 1024)
PADDING = -1
# A smaller table of word pieces stays in memory, where no row has to wait for the disk.
LEAST_PAGED_BYTES = 100_000_000

Weights = Mapping[str, Array]


class BertConfig(BaseModel):
    """What config.json says of a BERT. The defaults are those of the transformers library."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu"] = "gelu"
    vocab_size: PositiveInt = 30522
    hidden_size: PositiveInt = 768
    intermediate_size: PositiveInt = 3072
    num_hidden_layers: int = Field(12, ge=1, le=100)
    num_attention_heads: PositiveInt = 12
    max_position_embeddings: int = Field(512, ge=8)
    type_vocab_size: PositiveInt = 2
    layer_norm_eps: PositiveFloat = 1e-12

    @field_validator("num_attention_heads")
    @classmethod
    def _divides_the_state(cls, heads: int, info: ValidationInfo) -> int:
        if info.data.get("hidden_size", 0) % heads:
            raise ValueError("it must divide hidden_size")
        return heads

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every array that the forward pass needs."""
        size, inner = self.hidden_size, self.intermediate_size
        shapes: dict[str, tuple[int, ...]] = {
            "embeddings.word_embeddings.weight": (self.vocab_size, size),
            "embeddings.position_embeddings.weight": (self.max_position_embeddings, size),
            "embeddings.token_type_embeddings.weight": (self.type_vocab_size, size),
            "embeddings.LayerNorm.weight": (size,),
            "embeddings.LayerNorm.bias": (size,),
        }
        in_layer = {
            **{f"attention.self.{name}": (size, size) for name in ("query", "key", "value")},
            "attention.output.dense": (size, size),
            "attention.output.LayerNorm": (size,),
            "intermediate.dense": (inner, size),
            "output.dense": (size, inner),
            "output.LayerNorm": (size,),
        }
        for number in range(self.num_hidden_layers):
            for name, shape in in_layer.items():
                shapes[f"encoder.layer.{number}.{name}.weight"] = shape
                shapes[f"encoder.layer.{number}.{name}.bias"] = shape[:1]
        return shapes


class StandardBertConfig(BertConfig):
    """Refuses the variants of BERT whose attention is not that of `Bert`."""

    position_embedding_type: Literal["absolute"] = "absolute"
    is_decoder: Literal[False] = False


class Bert:
    """A model on the default device. It holds no other state, so threads can share it."""

    def __init__(self, weights: Mapping[str, np.ndarray], config: BertConfig) -> None:
        self.config, layers = config, config.num_hidden_layers
        self.piece_vectors = _paged(weights["embeddings.word_embeddings.weight"])
        self._positions = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self._input = _on_device(weights, "embeddings.LayerNorm.")
        self._layers = [_on_device(weights, f"encoder.layer.{number}.") for number in range(layers)]
        self._heads, self._epsilon = config.num_attention_heads, config.layer_norm_eps
        self._row_counts = ROWS_ON_CPU if jax.default_backend() == "cpu" else ROWS_ON_GPU

    def states(
        self, sentences: Sequence[Sequence[int]], layers: int | None = None
    ) -> Iterator[tuple[int, np.ndarray]]:
        """For each sentence of word piece ids, in any order: its number, and the state of each piece.

        The states are those after the first `layers` layers, by default after all.
        """
        for width, rows in _packed([len(sentence) for sentence in sentences]).items():
            while rows:
                count = next((n for n in self._row_counts if 2 * n >= len(rows)), self._row_counts[-1])
                yield from self._run(sentences, rows[:count], count, width, layers)
                rows = rows[count:]

    def warm(self) -> None:
        """Compile, or load from the cache, the program of every shape. All layers share it."""
        fewest, *others = self._row_counts
        for count, width in [*product([fewest], LONE_ROW_WIDTHS), *product(others, WIDTHS)]:
            list(self._run([[0]], [[0]], count, width, layers=1))

    def _run(
        self,
        sentences: Sequence[Sequence[int]],
        rows: list[list[int]],
        count: int,
        width: int,
        layers: int | None,
    ) -> Iterator[tuple[int, np.ndarray]]:
        pieces, positions = np.zeros((2, count, width), np.int32)
        owners, cells = np.full((count, width), PADDING, np.int32), {}
        for row, numbers in enumerate(rows):
            end = 0
            for number in numbers:
                start, end = end, end + len(sentences[number])
                cells[number] = cell = row, slice(start, end)
                pieces[cell], positions[cell], owners[cell] = sentences[number], range(end - start), number
        found = self._forward(self.piece_vectors[pieces] + self._positions[positions], owners, layers)
        return ((number, found[cell]) for number, cell in cells.items())

    def _forward(self, inputs: np.ndarray, owners: np.ndarray, layers: int | None) -> np.ndarray:
        """The inputs and the states are rows × width × size."""
        states = _first_states(inputs.reshape(owners.size, -1), self._input, self._epsilon)
        for layer in self._layers[:layers]:
            states = _layer(states, owners, layer, self._heads, self._epsilon)
        return np.asarray(states.T).reshape(inputs.shape)


def _packed(lengths: list[int]) -> dict[int, list[list[int]]]:
    """For each width, rows of sentence numbers, each filled with the longest sentences that still fit."""
    if width := next((width for width in LONE_ROW_WIDTHS if 0 < sum(lengths) <= width), None):
        return {width: [list(range(len(lengths)))]}
    waiting: list[list[int]] = [[] for _ in range(WIDTHS[-1] + 1)]
    for number, length in enumerate(lengths):
        waiting[length].append(number)
    packed: dict[int, list[list[int]]] = {width: [] for width in WIDTHS}
    for longest in range(WIDTHS[-1], 0, -1):
        width = next(width for width in WIDTHS if width >= longest)
        while waiting[longest]:
            row, room = [], width
            for length in range(longest, 0, -1):
                while waiting[length] and length <= room:
                    row.append(waiting[length].pop())
                    room -= length
            packed[width].append(row)
    return packed


def _paged(table: np.ndarray) -> np.ndarray:
    """A large table in a temporary file, if there is room, so that only the rows in use take memory.

    Most of a multilingual encoder is the word pieces of languages that a service never sees.
    """
    if table.nbytes < LEAST_PAGED_BYTES or sys.platform != "linux":
        return table
    with suppress(OSError), tempfile.TemporaryFile() as file:
        file.write(table.data)
        file.flush()
        # Linux keeps what was written, and reads ahead, in blocks so large that each has a row in use.
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        mapped.madvise(mmap.MADV_RANDOM)
        return np.frombuffer(mapped, table.dtype).reshape(table.shape)
    return table


def _on_device(weights: Mapping[str, np.ndarray], prefix: str) -> Weights:
    """The arrays under this prefix, with vectors as columns."""
    own = {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}
    return jax.device_put({name: array.reshape(len(array), -1) for name, array in own.items()})


@partial(jax.jit, static_argnames="epsilon")
def _first_states(inputs: Array, weights: Weights, epsilon: float) -> Array:
    return _normalised(inputs.T, weights, epsilon)


def _normalised(states: Array, weights: Weights, epsilon: float, prefix: str = "") -> Array:
    standard = jax.nn.standardize(states, axis=0, epsilon=epsilon)
    return standard * weights[f"{prefix}weight"] + weights[f"{prefix}bias"]


@partial(jax.jit, static_argnames=("heads", "epsilon"))
def _layer(states: Array, owners: Array, weights: Weights, heads: int, epsilon: float) -> Array:
    """Self-attention within each sentence, then the feed-forward block.

    `states` has a column for each word piece. XLA repacks the right side of every product, and for a short
    text that would be a third of the time if the weights stood there.
    """
    # A GPU would otherwise round to 10 bits, and what it stores would differ from what a CPU serves.
    multiply = partial(jnp.einsum, precision="highest")

    def dense(name: str, inputs: Array) -> Array:
        return multiply("oi,ip->op", weights[f"{name}.weight"], inputs) + weights[f"{name}.bias"]

    query, key, value = (
        dense(f"attention.self.{name}", states).reshape(heads, -1, *owners.shape)
        for name in ("query", "key", "value")
    )
    # The letters stand for a head, its dimension, a row, and the places of a key and a query in that row.
    scores = multiply("hdrk,hdrq->rhkq", key, query) / (len(states) // heads) ** 0.5
    same_sentence = owners[:, None, :, None] == owners[:, None, None, :]
    attention = jax.nn.softmax(jnp.where(same_sentence, scores, -1e30), axis=2)
    attended = multiply("hdrk,rhkq->hdrq", value, attention).reshape(states.shape)
    states += dense("attention.output.dense", attended)
    states = _normalised(states, weights, epsilon, "attention.output.LayerNorm.")
    states += dense("output.dense", jax.nn.gelu(dense("intermediate.dense", states), approximate=False))
    return _normalised(states, weights, epsilon, "output.LayerNorm.")

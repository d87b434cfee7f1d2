"""Reading an encoder's files, wherever they are. A file that cannot be used is refused by name."""

import hashlib
from collections.abc import Callable, Mapping
from typing import TypeVar

import jax.numpy as jnp
import numpy as np
import safetensors
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError
from tokenizers import Tokenizer

from engine.errors import InputError

CONFIG, TOKENIZER, WEIGHTS = BERT_FILES = "config.json", "tokenizer.json", "model.safetensors"
FLOAT_TYPES = {"F64": np.float64, "F32": np.float32, "F16": np.float16, "BF16": jnp.bfloat16}

T = TypeVar("T")
# Gives the file at a relative path, or None if there is none.
ReadFile = Callable[[str], bytes | None]
Shapes = Mapping[str, tuple[int, ...]]


class EncoderFiles:
    """A sentence-transformers folder. `used` holds the files that have been read, which are those to store.

    With `bert_only`, it has no other files than BERT_FILES, which is how 0.2.0 read every encoder.
    """

    def __init__(self, name: str, read: ReadFile, commit: str | None = None, bert_only: bool = False) -> None:
        self.name, self.commit, self.bert_only = name, commit, bert_only
        self.used: dict[str, bytes] = {}
        self._read = read

    def refusal(self, cause: str) -> InputError:
        """The error for an encoder that cannot be run as sentence-transformers would run it."""
        return InputError(
            f"The encoder {self.name} cannot be run: {cause}. Choose a BERT such as all-MiniLM-L6-v2."
        )

    def settings(self, path: str, schema: type[T], default: bytes | None = None) -> T:
        """A JSON file, validated. With a `default` content, the file may be missing."""
        try:
            return TypeAdapter(schema).validate_json(self._content(path, default))
        except ValidationError as error:
            fault = error.errors()[0]
            if not fault["loc"]:
                raise self.refusal(f"{path} is damaged ({fault['msg']})") from error
            field = next((part for part in fault["loc"][::-1] if isinstance(part, str)), "an entry")
            if fault["type"] == "missing":
                raise self.refusal(f"{path} has no {field}") from error
            raise self.refusal(f"in {path}, {field} is {fault['input']!r:.100} ({fault['msg']})") from error

    def tokenizer(self, path: str) -> Tokenizer:
        content = self._content(path)
        try:
            return Tokenizer.from_buffer(content)
        except ValueError as error:
            raise self.refusal(f"{path} is damaged ({error})") from error

    def weights(self, path: str, shapes: Shapes) -> dict[str, NDArray[np.float32]]:
        """These arrays of a safetensors file, in the order of `shapes`."""
        try:
            # `safetensors.numpy` cannot load bfloat16.
            tensors = {_usual_name(name): each for name, each in safetensors.deserialize(self._content(path))}
        except safetensors.SafetensorError as error:
            raise self.refusal(f"{path} is damaged ({error})") from error
        arrays = {}
        for name, shape in shapes.items():
            tensor = tensors.pop(name, None)
            if tensor is None or tuple(tensor["shape"]) != shape:
                raise self.refusal(f"{path} has no {name} of shape {shape}")
            if tensor["dtype"] not in FLOAT_TYPES:
                raise self.refusal(f"in {path}, {name} is of type {tensor['dtype']}")
            array: np.ndarray = np.frombuffer(tensor["data"], FLOAT_TYPES[tensor["dtype"]])
            arrays[name] = array.reshape(shape).astype(np.float32, copy=False)
            if not np.isfinite(arrays[name]).all():
                raise self.refusal(f"in {path}, {name} is not finite")
        return arrays

    def byte_digest(self) -> str:
        """The SHA-256 of BERT_FILES, by which 0.2.0 identified an encoder."""
        digest = hashlib.sha256()
        for path in BERT_FILES:
            digest.update(self._content(path))
        return digest.hexdigest()

    def _content(self, path: str, default: bytes | None = None) -> bytes:
        may_exist = path in BERT_FILES or not self.bert_only
        if may_exist and path not in self.used and (content := self._read(path)) is not None:
            self.used[path] = content
        if (content := self.used.get(path, default)) is None:
            raise self.refusal(f"it has no {path}")
        return content


def _usual_name(name: str) -> str:
    """A checkpoint with a task's head has a prefix, and one from TensorFlow has its names for LayerNorm."""
    return name.removeprefix("bert.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")

"""A pretrained sentence encoder, made from its three files."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray
from safetensors.numpy import load
from tokenizers import Tokenizer

from engine.encoder.bert import WIDTHS, Bert
from engine.errors import InputError

FILES = "config.json", "tokenizer.json", "model.safetensors"


class EncoderId(NamedTuple):
    """What a model records of its encoder: the name is for people, and the digest of the files decides."""

    name: str
    digest: str

    @classmethod
    def of(cls, name: str, files: Mapping[str, bytes]) -> "EncoderId":
        digest = hashlib.sha256()
        for file in FILES:
            digest.update(files[file])
        return cls(name, digest.hexdigest())


class Encoder:
    """A BERT whose mean state stands for a sentence. Safe to share between threads."""

    def __init__(self, id: EncoderId, files: Mapping[str, bytes]) -> None:
        config = orjson.loads(files["config.json"])
        if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
            raise InputError(f"The encoder {id.name} is no BERT. Choose one such as all-MiniLM-L6-v2.")
        self.id, self.size = id, config["hidden_size"]
        self._tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, self._closing = self._tokenizer.encode("").ids
        weights = {
            name.removeprefix("bert."): array.astype(np.float32, copy=False)
            for name, array in load(files["model.safetensors"]).items()
        }
        self.bert = Bert(
            weights, config["num_hidden_layers"], config["num_attention_heads"], config["layer_norm_eps"]
        )

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be a word piece of its own."""
        return len(self._tokenizer.encode(word, add_special_tokens=False)) == 1

    def summed_states(self, sentences: list[str]) -> NDArray[np.float32]:
        """For each sentence, the sum of its word pieces' last states; zeros for an empty one."""
        owners, ids, room = [], [], WIDTHS[-1] - 2
        for number, sentence in enumerate(sentences):
            pieces = self._tokenizer.encode(sentence, add_special_tokens=False).ids
            for first in range(0, len(pieces), room):
                owners.append(number)
                ids.append([self._opening, *pieces[first : first + room], self._closing])
        sums = np.zeros((len(sentences), self.size), np.float32)
        for row, states in self.bert.states(ids):
            sums[owners[row]] += states.sum(0)
        return sums

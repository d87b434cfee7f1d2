"""A pretrained sentence encoder, made from its three files."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import orjson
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


class Pieces(NamedTuple):
    """The word pieces of a stretch of one sentence: where each starts in it, and its last hidden state."""

    sentence: int
    starts: np.ndarray
    states: np.ndarray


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

    def pieces(self, sentences: list[str]) -> Iterator[Pieces]:
        """In any order. A sentence that is too long for the model comes in several even stretches."""
        ids, places = [], []
        for number, sentence in enumerate(sentences):
            encoding = self._tokenizer.encode(sentence, add_special_tokens=False)
            pieces, starts = encoding.ids, [start for start, _ in encoding.offsets]
            stretches = -(-len(pieces) // (WIDTHS[-1] - 2))
            for stretch in range(stretches):
                first, end = len(pieces) * stretch // stretches, len(pieces) * (stretch + 1) // stretches
                ids.append([self._opening, *pieces[first:end], self._closing])
                places.append((number, [starts[first], *starts[first:end], starts[end - 1]]))
        for row, states in self.bert.states(ids):
            yield Pieces(places[row][0], np.array(places[row][1]), states)

"""A pretrained sentence encoder, which gives the vectors that sentence-transformers gives."""

import hashlib
from collections.abc import Iterator, Mapping
from copy import copy
from typing import NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel
from tokenizers import Tokenizer, normalizers

from engine.encoder.bert import WIDTHS, Bert, BertConfig, StandardBertConfig
from engine.encoder.encoder_files import CONFIG, TOKENIZER, WEIGHTS, EncoderFiles
from engine.encoder.pipeline import Pipeline

# This tells the digest of what an encoder computes from the digest of its files, which 0.2.0 recorded.
DIGEST_PREFIX = "v2"
# Tokenizers with one vocabulary count as the same if they cut this alike. Changing it changes every digest.
PROBE = "The Café's 2nd naïve QUESTION: why (not) unbelievably?! Größe, ёлка, 图书馆, 한국어"


class EncoderId(NamedTuple):
    """What a model records of its encoder. The digest decides; the name and hub commit say where to look."""

    name: str
    digest: str
    commit: str | None = None


class _TokenizerConfig(BaseModel):
    """The settings of tokenizer_config.json that overrule BERT's normalizer in tokenizer.json."""

    do_lower_case: bool | None = None
    strip_accents: bool | None = None
    tokenize_chinese_chars: bool | None = None


class Encoder:
    """A BERT with its tokenizer and its pipeline. Safe to share between threads."""

    def __init__(self, files: EncoderFiles, digest: str | None = None) -> None:
        """Raises an InputError if the encoder cannot be run. A `digest` that is known is not computed."""

        def config_in(folder: str) -> BertConfig:
            # 0.2.0 ran any BERT as a standard one, and its models need the vectors that they had.
            return files.settings(folder + CONFIG, BertConfig if files.bert_only else StandardBertConfig)

        self._pipeline = pipeline = Pipeline.read(files, lambda folder: config_in(folder).hidden_size)
        config = config_in(pipeline.bert_folder)
        self._tokenizer = _read_tokenizer(files, pipeline, config)
        self._opening, self._closing = self._tokenizer.encode("").ids
        self._room = min(WIDTHS[-1], config.max_position_embeddings) - 2
        if len(self._pieces(pipeline.prompt)) > self._room // 2:
            raise files.refusal(f"its prompt has over {self._room // 2} word pieces")
        # The weights come last, so that an encoder is refused before they are downloaded.
        weights = files.weights(pipeline.bert_folder + WEIGHTS, config.weight_shapes())
        self.bert = Bert(weights, config)
        self.size = len(pipeline.weighted_vector(np.ones((1, config.hidden_size), np.float32)))
        self.id = EncoderId(files.name, digest or self._digest(weights), files.commit)

    def known_as(self, name: str, commit: str | None = None) -> Self:
        """The same encoder under another name, and with a commit if it had none."""
        other = copy(self)
        other.id = EncoderId(name, self.id.digest, commit or self.id.commit)
        return other

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be a word piece of its own."""
        return len(self._pieces(word)) == 1

    def word_pieces(self, texts: list[str]) -> list[list[int]]:
        """The ids of each text's, with no marker or prompt."""
        return [cut.ids for cut in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def opening(self, text: str, pieces: int) -> str:
        """The start of a text, with at most so many word pieces."""
        spans = self._tokenizer.encode(text, add_special_tokens=False).offsets[:pieces]
        return text[: spans[-1][1]] if spans else ""

    def count_pieces(self, sentences: list[str]) -> int:
        """How many word pieces BERT reads for these sentences, with each one's markers and prompt."""
        return sum(len(row) for each in sentences for row in self._rows(each, self._pipeline.prompt))

    def summed_states(self, sentences: list[str]) -> NDArray[np.float32]:
        """Each sentence's vector times its number of word pieces; zeros for an empty one.

        With mean pooling that is the sum of its last states. Added up, a long sentence outweighs a short one.
        """
        pipeline = self._pipeline
        first = 0 if pipeline.pools_prompt else 1 + len(self._pieces(pipeline.prompt))
        sums = np.zeros((len(sentences), self.size), np.float32)
        for sentence, states in self._states(sentences, pipeline.prompt):
            sums[sentence] += pipeline.weighted_vector(states[first:])
        return sums

    def mean_states(self, sentences: list[str], layers: int, prompt: str = "") -> NDArray[np.float32]:
        """Each sentence's mean state after BERT's first `layers` layers; zeros for an empty one.

        The mean includes the markers and `prompt`, which replaces the encoder's own.
        """
        sums = np.zeros((len(sentences), self.bert.config.hidden_size), np.float32)
        counts = np.zeros((len(sentences), 1), np.float32)
        for sentence, states in self._states(sentences, prompt, layers):
            sums[sentence] += states.sum(0)
            counts[sentence] += len(states)
        sums /= np.maximum(counts, 1)
        return sums

    def _states(
        self, sentences: list[str], prompt: str, layers: int | None = None
    ) -> Iterator[tuple[int, np.ndarray]]:
        """The states of each of the sentences' rows, with the number of its sentence."""
        rows = [(number, row) for number, each in enumerate(sentences) for row in self._rows(each, prompt)]
        for index, states in self.bert.states([row for _, row in rows], layers):
            yield rows[index][0], states

    def _rows(self, sentence: str, prompt: str) -> list[list[int]]:
        """BERT's inputs for a sentence: none for an empty one, and several for one that is too long."""
        # They are cut together, since a space at the prompt's end belongs to the sentence's first piece.
        cut = self._tokenizer.encode(prompt + sentence, add_special_tokens=False)
        in_prompt = sum(end <= len(prompt) for _, end in cut.offsets) if prompt else 0
        pieces, room = cut.ids, self._room - in_prompt
        return [
            [self._opening, *pieces[:in_prompt], *pieces[first : first + room], self._closing]
            for first in range(in_prompt, len(pieces), room)
        ]

    def _pieces(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _digest(self, weights: Mapping[str, np.ndarray]) -> str:
        """A hash of all that decides a vector, and of nothing that depends on how the files were saved."""
        pipeline, config = self._pipeline, self.bert.config
        settings = [
            [config.num_attention_heads, config.layer_norm_eps, self.size],
            [self._tokenizer.get_vocab(), self._tokenizer.encode(PROBE).ids],
            [pipeline.prompt, pipeline.pools_prompt, pipeline.poolings],
            [[layer.activation, layer.normalizes_first] for layer in pipeline.dense_layers],
        ]
        digest = hashlib.sha256(orjson.dumps(settings, option=orjson.OPT_SORT_KEYS))
        dense = [array for layer in pipeline.dense_layers for array in (layer.weight, layer.bias)]
        for array in [*weights.values(), *dense]:
            digest.update(array.data)
        return DIGEST_PREFIX + digest.hexdigest()


def _read_tokenizer(files: EncoderFiles, pipeline: Pipeline, config: BertConfig) -> Tokenizer:
    tokenizer = files.tokenizer(pipeline.bert_folder + TOKENIZER)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if len(tokenizer.encode("")) != 2:
        raise files.refusal(f"its {TOKENIZER} does not put one marker before a text and one after it")
    if tokenizer.get_vocab_size() > config.vocab_size and not files.bert_only:
        raise files.refusal(f"its {TOKENIZER} has more word pieces than its weights")
    if isinstance(normalizer := tokenizer.normalizer, normalizers.BertNormalizer):
        given = files.settings(f"{pipeline.bert_folder}tokenizer_config.json", _TokenizerConfig, b"{}")
        attributes = {"do_lower_case": "lowercase", "tokenize_chinese_chars": "handle_chinese_chars"}
        for setting, value in given.model_dump(exclude_none=True).items():
            setattr(normalizer, attributes.get(setting, setting), value)
    if pipeline.lower_case:
        tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *filter(None, [normalizer])])
    return tokenizer

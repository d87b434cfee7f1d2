"""A model's words, and how it reads new text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from typing import Annotated, Self

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import AliasChoices, BaseModel, Field, model_validator

from engine.corpus.arrays import Corpus
from engine.errors import check_version
from engine.text.neighbour_rules import NeighbourRules
from engine.text.normalizer import LONGEST_WORD, NOTHING, Normalizer, TermNumbers, Terms, is_word
from engine.text.options import VocabularyOptions
from engine.text.phrases import LONGEST, MOST_PHRASES, Phrase, SequenceFinder
from engine.text.tokens import (
    NO_WORD,
    UNKNOWN,
    Borders,
    Cutting,
    Gaps,
    GivenTokens,
    Scan,
    Text,
    blanked,
    known_tokens,
    scan,
)
from engine.text.wrapping.finding import Wrapping

VERSION = 3
REMEMBERED_FORMS = 400_000


@dataclass(frozen=True)
class Tokens:
    """Every token of some documents; those of document d are `offsets[d]:offsets[d + 1]`.

    `starts` and `ends` count code points in the token's own document, and `forms` is the text between.
    `words` is -1 outside the vocabulary; `corpus` holds the other tokens, in the same order.
    `phrases` has the phrase that each token stands in, or None.
    """

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    forms: list[str]
    words: NDArray[np.int32]
    offsets: NDArray[np.int64]
    corpus: Corpus
    phrases: list[str | None]


class _StoredVocabulary(BaseModel):
    """Version 1 has none of the fields with defaults: its words are their own keys."""

    version: int
    options: VocabularyOptions
    stop_words: list[str]
    exceptions: dict[str, str] = Field(validation_alias=AliasChoices("exceptions", "spellings"))
    words: list[str]
    keys: list[str] | None = None
    phrases: list[Phrase] = Field([], max_length=MOST_PHRASES)
    capitals: dict[str, str] = {}
    stop_phrases: list[Annotated[list[str], Field(min_length=2)]] = []
    negated: list[str] = []
    boilerplate: list[Annotated[str, Field(pattern=r"^[^\x00]+$")]] = Field([], max_length=50)
    by_language: bool = False
    korean_stems: bool = False
    wrapping: Wrapping | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        keys = set(self.words if self.keys is None else self.keys)
        if self.keys is not None and not len(self.words) == len(self.keys) == len(keys):
            raise ValueError("each word needs a key of its own")
        if not all(
            1 < len(each.terms) <= LONGEST and each.terms[0] in keys and 0 <= each.share <= 1
            for each in self.phrases
        ):
            raise ValueError("a phrase is not made of the words")
        return self


class _FormCache(dict[str, int]):
    """Terms' numbers by form, worked out at first sight."""

    def __init__(self, find: Callable[[str], int]) -> None:
        self.find = find

    def __missing__(self, form: str) -> int:
        if len(self) >= REMEMBERED_FORMS:
            self.clear()
        found = self.find(form)
        if len(form) <= LONGEST_WORD:
            self[form] = found
        return found


class _TermLookup:
    """Numbers the terms that a vocabulary tells apart: its keys by id, then those that its rules need."""

    def __init__(self, keys: list[str], normalizer: Normalizer, phrases: Sequence[Phrase]) -> None:
        self._numbers = numbers = TermNumbers(zip(keys, range(len(keys)), strict=True))
        self.phrases = SequenceFinder((phrase.terms for phrase in phrases), numbers)
        self.neighbours = NeighbourRules(normalizer, numbers)
        self.nothing, self._other_word = numbers[NOTHING], len(numbers)
        others = [UNKNOWN if is_word(term) else NO_WORD for term in list(numbers)[len(keys) :]]
        self.ids = np.array([*range(len(keys)), *others, UNKNOWN], np.int32)
        self.forms = _FormCache(lambda form: self.number(normalizer.term(form)))

    def number(self, term: str) -> int:
        return self._numbers.get(term, self._other_word if is_word(term) else self.nothing)


class Vocabulary:
    """Words by id, with the settings that turn text into them. Safe to share between threads.

    `words` are spelled as the corpus spells them. `keys` are their lemmas, by which two vocabularies compare.
    """

    def __init__(
        self,
        words: list[str],
        normalizer: Normalizer,
        keys: list[str] | None = None,
        phrases: Sequence[Phrase] = (),
    ) -> None:
        self.words, self.keys, self.phrases = words, words if keys is None else keys, list(phrases)
        self.normalizer = normalizer
        self.options = normalizer.options

    def __len__(self) -> int:
        return len(self.words)

    def to_json(self) -> str:
        """All that `from_json` needs."""
        rules = {field.name: getattr(self.normalizer, field.name) for field in fields(Normalizer)}
        rules["stop_words"] = sorted(rules["stop_words"])
        return _StoredVocabulary(
            version=VERSION, words=self.words, keys=self.keys, phrases=self.phrases, **rules
        ).model_dump_json()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The vocabulary that `to_json` wrote; anything else raises a ValueError."""
        loaded = orjson.loads(text)
        check_version("The vocabulary", loaded["version"], VERSION)
        stored = _StoredVocabulary.model_validate(loaded)
        rules = {field.name: getattr(stored, field.name) for field in fields(Normalizer)}
        rules["stop_words"] = frozenset(rules["stop_words"])
        return cls(stored.words, Normalizer(**rules), stored.keys, stored.phrases)

    def index(self, word: str) -> int | None:
        """The id of a word, given as the vocabulary spells it or as it might stand in a text."""
        found = self.indexes(word)
        return found[0] if len(found) == 1 else None

    def indexes(self, text: str) -> list[int]:
        """The ids of a word or of a phrase's words; none unless all of them are known."""
        if text in self._ids:
            return [self._ids[text]]
        corpus = self.encode([text])
        return [] if np.any(corpus.unknown) else corpus.words.tolist()

    def keys_of(self, tokens: list[str]) -> list[str]:
        """Each token, or its key if it is the spelling of a word."""
        ids, keys = self._ids, self.keys
        return [keys[ids[token]] if token in ids else token for token in tokens]

    def encode(self, texts: Iterable[Text], borders: Borders = "document") -> Corpus:
        """The documents' known tokens."""
        read = self._read(texts, self.normalizer.cutting, borders)
        return Corpus.joined(
            [known_tokens(every) for _, every, _, _ in read] or [known_tokens(Corpus.of([]))]
        )

    def tokenize(
        self, texts: Iterable[Text], borders: Borders = "document", cutting: Cutting | None = None
    ) -> Tokens:
        """All the documents' tokens, known or not, with their places in the text."""
        starts, ends, parts = [], [], []
        forms: list[str] = []
        phrases: list[str | None] = []
        for batch, every, terms, gaps in self._read(texts, cutting or self.normalizer.cutting, borders):
            origins = batch.origins[:-1].repeat(batch.offsets[1:] - batch.offsets[:-1])
            starts.append(batch.tokens.starts - origins)
            ends.append(batch.tokens.ends - origins)
            forms += batch.tokens.forms
            phrases += self._phrases_of(terms, gaps)
            parts.append(every)
        every = Corpus.joined(parts or [Corpus.of([])])
        places = (np.concatenate(edges or [np.empty(0, np.int64)]) for edges in (starts, ends))
        words = np.maximum(every.words, NO_WORD)
        return Tokens(next(places), next(places), forms, words, every.offsets, known_tokens(every), phrases)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in chain(enumerate(self.keys), enumerate(self.words))}

    @cached_property
    def _reader(self) -> _TermLookup:
        return _TermLookup(self.keys, self.normalizer, self.phrases)

    def _read(
        self, texts: Iterable[Text], cutting: Cutting, borders: Borders
    ) -> Iterator[tuple[Scan, Corpus, Terms, Gaps]]:
        reader = self._reader
        for batch in scan(texts, self.options.skip, borders, cutting):
            forms, gaps = batch.tokens.forms, batch.gaps()
            if isinstance(batch.tokens, GivenTokens):
                numbers = map(reader.number, self.keys_of(self.normalizer.given_terms(forms)))
            else:
                numbers = map(reader.forms.__getitem__, forms)
            terms = reader.neighbours.read(np.fromiter(numbers, np.int32, len(forms)), gaps)
            yield batch, batch.corpus(reader.ids.take(terms)), terms, gaps

    def _phrases_of(self, terms: Terms, gaps: Gaps) -> list[str | None]:
        phrases: list[str | None] = [None] * len(terms)
        for start, end, index in self._reader.phrases.find(terms, gaps):
            phrases[start:end] = [self.phrases[index].text] * (end - start)
        return phrases


def without_noise(texts: list[str], vocabulary: Vocabulary) -> list[str]:
    """The texts with spaces in place of the noise that the vocabulary skips. Numbers stay; offsets hold."""
    return blanked(texts, vocabulary.options.skip, vocabulary.normalizer.cutting)

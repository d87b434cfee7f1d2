"""A model's words, and how it reads new text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel

from engine.corpus import Corpus
from engine.errors import check_version
from engine.text.assembly import UNKNOWN, concatenate, known
from engine.text.normalizer import LONGEST_WORD, Normalizer
from engine.text.options import VocabularyOptions
from engine.text.scan import Borders, GivenWords, Scan, Text, blanked, scan

VERSION = 1
REMEMBERED_FORMS = 200_000


@dataclass(frozen=True)
class Tokens:
    """Every token of some documents; those of document d are `offsets[d]:offsets[d + 1]`.

    `starts` and `ends` count code points in the token's own document, and `forms` is the text between.
    `words` is -1 outside the vocabulary; `corpus` holds the other tokens, in the same order.
    """

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    forms: list[str]
    words: NDArray[np.int32]
    offsets: NDArray[np.int64]
    corpus: Corpus


class _Stored(BaseModel):
    version: int
    options: VocabularyOptions
    stop_words: list[str]
    spellings: dict[str, str]
    words: list[str]


class _FormIds(dict[str, int]):
    """Word ids by form, worked out at first sight."""

    def __init__(self, find: Callable[[str], int]) -> None:
        self.find = find

    def __missing__(self, form: str) -> int:
        if len(self) >= REMEMBERED_FORMS:
            self.clear()
        found = self.find(form)
        if len(form) <= LONGEST_WORD:
            self[form] = found
        return found


class Vocabulary:
    """Words by id, with the settings that turn text into them. Safe to share between threads."""

    def __init__(self, words: list[str], normalizer: Normalizer) -> None:
        self.words = words
        self.normalizer = normalizer
        self.options = normalizer.options
        self._ids: dict[str | None, int] = {word: index for index, word in enumerate(words)}
        ids = self._ids
        self._form_ids = _FormIds(lambda form: ids.get(normalizer.word(form), UNKNOWN))

    def __len__(self) -> int:
        return len(self.words)

    def to_json(self) -> str:
        """All that `from_json` needs."""
        stop_words, spellings = sorted(self.normalizer.stop_words), dict(self.normalizer.spellings)
        return _Stored(
            version=VERSION,
            options=self.options,
            stop_words=stop_words,
            spellings=spellings,
            words=self.words,
        ).model_dump_json()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The vocabulary that `to_json` wrote; anything else raises a ValueError."""
        fields = orjson.loads(text)
        check_version("The vocabulary", fields["version"], VERSION)
        stored = _Stored.model_validate(fields)
        return cls(stored.words, Normalizer(stored.options, frozenset(stored.stop_words), stored.spellings))

    def index(self, word: str) -> int | None:
        """The id of a word, given as the vocabulary spells it or as it might stand in a text."""
        found = self._ids[word] if word in self._ids else self._form_ids[word.strip()]
        return None if found == UNKNOWN else found

    def encode(self, texts: Iterable[Text], borders: Borders = "document") -> Corpus:
        """The documents' known tokens."""
        return concatenate([known(every) for _, every in self._read(texts, borders)], borders)

    def tokenize(self, texts: Iterable[Text], borders: Borders = "document") -> Tokens:
        """All the documents' tokens, known or not, with their places in the text."""
        starts, ends, parts = [], [], []
        forms: list[str] = []
        for batch, every in self._read(texts, borders):
            origins = batch.origins[:-1].repeat(batch.offsets[1:] - batch.offsets[:-1])
            starts.append(batch.words.starts - origins)
            ends.append(batch.words.ends - origins)
            forms += batch.words.forms
            parts.append(every)
        every = concatenate(parts, borders)
        places = (np.concatenate(edges or [np.empty(0, np.int64)]) for edges in (starts, ends))
        return Tokens(next(places), next(places), forms, every.words, every.offsets, known(every))

    def _read(self, texts: Iterable[Text], borders: Borders) -> Iterator[tuple[Scan, Corpus]]:
        for batch in scan(texts, self.options.skip, borders):
            forms = batch.words.forms
            if isinstance(batch.words, GivenWords):
                ids = map(self._ids.get, forms, repeat(UNKNOWN))
            else:
                ids = map(self._form_ids.__getitem__, forms)
            yield batch, batch.corpus(np.fromiter(ids, np.int32, len(forms)))


def without_noise(texts: list[str], vocabulary: Vocabulary) -> list[str]:
    """The texts with spaces in place of the noise that the vocabulary skips. Numbers stay; offsets hold."""
    return blanked(texts, vocabulary.options.skip)

"""Reads some parts of a corpus, after which only their distinct forms need a closer look."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.text.assembly import known
from engine.text.characters import Words
from engine.text.neighbours import Gaps
from engine.text.options import VocabularyOptions
from engine.text.repeats import Repeats
from engine.text.scan import APART, Borders, Cutting, Scan, scan
from engine.text.strings import Strings
from engine.text.tally import Tally

# The form of a token that was given in a list starts with this, as no written form does.
GIVEN = " "


class ScannedPart(NamedTuple):
    """A part whose ids are rows of its own `forms`. `texts` counts those that are not empty.

    A form's counts are its tokens after punctuation, `opening`, and those inside a clause, `inner`.
    """

    number: int
    corpus: Corpus
    gaps: Gaps
    forms: Tally
    texts: int
    has_tokens: bool


class Forms:
    """Some parts and the sum of their forms. `rows` has, for each part, where its own forms are in that."""

    def __init__(self, parts: list[ScannedPart]) -> None:
        self.parts = parts
        self.tally, self.rows = Tally.merged_with_rows([part.forms for part in parts])
        self.is_given = self.tally.names.start_with(GIVEN)

    @cached_property
    def written(self) -> list[str]:
        """The forms that were cut from strings, in the order of their rows."""
        return self.tally.names.take(np.flatnonzero(~self.is_given)).tolist()

    @cached_property
    def given(self) -> list[str]:
        """The tokens that came in lists, in the order of their rows."""
        return [form[len(GIVEN) :] for form in self.tally.names.take(np.flatnonzero(self.is_given)).tolist()]


class _Batch(NamedTuple):
    """Token i of a batch has the form `pieces[corpus.words[i]]`. `texts` counts those that are not empty."""

    corpus: Corpus
    gaps: Gaps
    pieces: Strings
    texts: int
    has_tokens: bool


@dataclass(frozen=True)
class Scanner:
    """How to read parts. With `repeats`, their repeated tokens are marked.

    The caller's thread cuts the texts, which needs the GIL: two threads at that only wait for each other.
    Meanwhile the pool numbers the forms of earlier parts, in a few long calls that do without it.
    """

    options: VocabularyOptions
    borders: Borders
    cutting: Cutting
    pool: Executor
    repeats: Repeats | None = None

    def read(self, texts: TextParts, numbers: Sequence[int], report: Callable[[int], None]) -> Forms:
        """`report` gets the number of documents in each part that is cut."""
        parts = []
        for number in numbers:
            scans = scan(texts.read(number), self.options.skip, self.borders, self.cutting)
            parts.append(self.pool.submit(_numbered, number, [*map(self._unmuted, scans)]))
            report(len(texts.positions(number)))
        return Forms([part.result() for part in parts])

    def _unmuted(self, batch: Scan) -> _Batch:
        words = batch.words
        corpus = known(batch.corpus(np.arange(len(words.starts), dtype=np.int32)))
        if self.repeats:
            corpus = replace(corpus, repeated=np.isin(corpus.words, self.repeats.tokens(batch), kind="table"))
        gaps, filled = batch.gaps().take(corpus.words), sum(map(bool, batch.texts))
        if not isinstance(words, Words):
            given = Strings.between(GIVEN.join(["", *words.forms]), np.append(0, words.ends + len(GIVEN)))
            return _Batch(corpus, gaps, given, filled, has_tokens=True)
        edges = np.empty(2 * len(words.starts) + 2, np.int32)
        edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, words.starts, words.ends, len(words.text)
        gaps_and_words = Strings.between(words.text, edges)
        return _Batch(
            replace(corpus, words=2 * corpus.words + 1), gaps, gaps_and_words, filled, has_tokens=False
        )


def _numbered(number: int, batches: list[_Batch]) -> ScannedPart:
    corpora, gaps, pieces, texts, have_tokens = zip(*batches, strict=True)
    corpus, between = Corpus.joined(corpora), np.concatenate(gaps)
    firsts = np.cumsum([0, *map(len, pieces[:-1])]).repeat([*map(len, gaps)])
    names, ids = Strings.joined(pieces).take(corpus.words + firsts).numbered()
    counts = np.bincount(2 * ids + (between != APART), minlength=2 * len(names))
    columns = {"opening": counts[::2], "inner": counts[1::2], "first": number << 32 | np.arange(len(names))}
    forms = Tally(names, columns)
    return ScannedPart(number, replace(corpus, words=ids), between, forms, sum(texts), any(have_tokens))

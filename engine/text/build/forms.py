"""Cuts parts of a corpus into tokens and numbers their forms, so that each is normalised only once."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.readers.seen_hashes import SeenHashes
from engine.text.build.tally import Strings, Tally
from engine.text.options import VocabularyOptions
from engine.text.tokens import APART, Borders, Cutting, Gaps, Scan, Text, WrittenTokens, known_tokens, scan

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
    """Some scanned parts and one `tally` of their forms. Form f of part p is row `rows[p][f]` of it."""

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


class _FormBatch(NamedTuple):
    """Token i of a batch has the form `pieces[corpus.words[i]]`. `texts` counts those that are not empty."""

    corpus: Corpus
    gaps: Gaps
    pieces: Strings
    texts: int
    has_tokens: bool


@dataclass(frozen=True)
class Scanner:
    """Reads parts into `Forms`. With `seen`, it marks the tokens of each document that has come before."""

    options: VocabularyOptions
    borders: Borders
    cutting: Cutting
    seen: SeenHashes | None = None

    def read(
        self, texts: TextParts, numbers: Sequence[int], pool: Executor, report: Callable[[int], None]
    ) -> Forms:
        """The forms of these parts. `report` gets the number of documents in each, once it is cut.

        Cutting texts holds the GIL, so only the caller's thread does it. Meanwhile the pool's threads number
        the forms of earlier parts, in a few long calls that release the GIL.
        """
        parts = []
        for number in numbers:
            parts.append(pool.submit(_numbered, number, self._batches(texts.read(number))))
            report(len(texts.positions(number)))
        return Forms([part.result() for part in parts])

    def read_in_processes(
        self, texts: TextParts, numbers: Sequence[int], pool: Executor, report: Callable[[int], None]
    ) -> Forms:
        """The same, cut by the pool's processes. None sees another's texts, so there can be no `seen`."""
        assert not self.seen
        parts = []
        for part in pool.map(self._part, numbers, ([*texts.read(number)] for number in numbers)):
            parts.append(part)
            report(len(part.corpus))
        return Forms(parts)

    def _part(self, number: int, texts: list[Text]) -> ScannedPart:
        return _numbered(number, self._batches(texts))

    def _batches(self, texts: Iterable[Text]) -> list[_FormBatch]:
        return [*map(self._unmuted, scan(texts, self.options.skip, self.borders, self.cutting))]

    def _unmuted(self, batch: Scan) -> _FormBatch:
        tokens = batch.tokens
        corpus = known_tokens(batch.corpus(np.arange(len(tokens.starts), dtype=np.int32)))
        if self.seen:
            forms = [tokens.forms[token] for token in corpus.words.tolist()]
            copies = [self.seen.is_repeat(tuple(forms[first:end])) for first, end in pairwise(corpus.offsets)]
            corpus = replace(corpus, repeated=np.repeat(copies, corpus.lengths))
        gaps, filled = batch.gaps().take(corpus.words), sum(map(bool, batch.texts))
        if not isinstance(tokens, WrittenTokens):
            given = Strings.between(GIVEN.join(["", *tokens.forms]), np.append(0, tokens.ends + len(GIVEN)))
            return _FormBatch(corpus, gaps, given, filled, has_tokens=True)
        edges = np.empty(2 * len(tokens.starts) + 2, np.int32)
        edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, tokens.starts, tokens.ends, len(tokens.text)
        gaps_and_tokens = Strings.between(tokens.text, edges)
        return _FormBatch(
            replace(corpus, words=2 * corpus.words + 1), gaps, gaps_and_tokens, filled, has_tokens=False
        )


def _numbered(number: int, batches: list[_FormBatch]) -> ScannedPart:
    corpora, gaps, pieces, texts, have_tokens = zip(*batches, strict=True)
    corpus, between = Corpus.joined(corpora), np.concatenate(gaps)
    firsts = np.cumsum([0, *map(len, pieces[:-1])]).repeat([*map(len, gaps)])
    names, ids = Strings.joined(pieces).take(corpus.words + firsts).numbered()
    counts = np.bincount(2 * ids + (between != APART), minlength=2 * len(names))
    columns = {"opening": counts[::2], "inner": counts[1::2], "first": number << 32 | np.arange(len(names))}
    forms = Tally(names, columns)
    return ScannedPart(number, replace(corpus, words=ids), between, forms, sum(texts), any(have_tokens))

"""Reads some parts of a corpus, after which only their distinct forms need a closer look."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from engine.corpus import Corpus
from engine.parts import TextParts
from engine.text.assembly import known
from engine.text.characters import Words
from engine.text.neighbours import Gaps
from engine.text.options import VocabularyOptions
from engine.text.repeats import Repeats
from engine.text.scan import APART, Borders, Cutting, Scan, scan
from engine.text.strings import Ids, Strings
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


@dataclass(frozen=True)
class Scanner:
    """How to read parts, and with which threads. With `repeats` they are read in turn, and marked."""

    options: VocabularyOptions
    borders: Borders
    cutting: Cutting
    pool: Executor
    repeats: Repeats | None = None

    def read(self, texts: TextParts, numbers: Sequence[int], report: Callable[[int], None]) -> Forms:
        """`report` gets the number of documents in each part that is done."""
        parts, each = [], map if self.repeats else self.pool.map
        for part in each(partial(self._scan, texts), numbers):
            parts.append(part)
            report(len(part.corpus))
        return Forms(parts)

    def _scan(self, texts: TextParts, number: int) -> ScannedPart:
        batches, gaps, written = [], [], []
        filled, has_tokens = 0, False
        for batch in scan(texts.read(number), self.options.skip, self.borders, self.cutting):
            corpus = known(batch.corpus(np.arange(len(batch.words.starts), dtype=np.int32)))
            if self.repeats:
                repeated = np.isin(corpus.words, self.repeats.tokens(batch), kind="table")
                corpus = replace(corpus, repeated=repeated)
            batches.append(corpus)
            gaps.append(batch.gaps().take(corpus.words))
            written.append(_forms(batch, corpus.words))
            filled += sum(map(bool, batch.texts))
            has_tokens |= not isinstance(batch.words, Words)
        names, ids = Strings.joined(written).numbered()
        between = np.concatenate(gaps)
        counts = np.bincount(2 * ids + (between != APART), minlength=2 * len(names))
        columns = {
            "opening": counts[::2],
            "inner": counts[1::2],
            "first": number << 32 | np.arange(len(names)),
        }
        corpus = replace(Corpus.joined(batches), words=ids)
        return ScannedPart(number, corpus, between, Tally(names, columns), filled, has_tokens)


def _forms(batch: Scan, tokens: Ids) -> Strings:
    """Those of some of a batch's tokens. No given token is ever muted."""
    words = batch.words
    if not isinstance(words, Words):
        return Strings.between(GIVEN.join(["", *words.forms]), np.append(0, words.ends + len(GIVEN)))
    edges = np.append(np.stack([words.starts, words.ends], axis=1), len(words.text))
    return Strings.between(words.text, edges).take(2 * tokens)

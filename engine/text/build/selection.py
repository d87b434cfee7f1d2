"""Chooses a vocabulary's words by how often they occur."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus.spool import Spool
from engine.errors import InputError
from engine.text.build.tally import Strings, Tally
from engine.text.options import VocabularyOptions

# The default min_df rises by one at each of these numbers of documents.
MIN_DF_STEPS = (100, 2_000, 5_000, 10_000)
# The default filters never leave fewer words than this, nor remove more than these shares of the tokens.
SMALL_VOCABULARY = 500
RARE_TOKENS, COMMON_TOKENS = 0.25, 0.1
COMMON_DF_SHARE = 0.8


class ChosenWords(NamedTuple):
    """The new words' `keys`, most frequent first, and the `options` with their filters resolved.

    `cut` is the number of further words that passed the filters but exceeded `max_words`.
    """

    keys: list[str]
    options: VocabularyOptions
    cut: int


def choose_words(
    buckets: Iterable[Tally], documents: int, options: VocabularyOptions, kept: list[str], given: bool
) -> ChosenWords:
    """Chooses the words to add to those `kept`, from counts that come a bucket at a time.

    `documents` are those that have any word. The defaults filter nothing if the corpus was `given` as tokens.
    """
    spool, frequencies = Spool(), WordFrequencies.none(documents)
    for number, bucket in enumerate(buckets):
        frequencies = frequencies.plus(bucket)
        spool.write(number, bucket.to_arrays())
    options = frequencies.with_defaults(options, given)

    old, room = Strings.of(kept), max(options.max_words - len(kept), 0)
    best: list[Tally] = []
    passing, has_old = 0, False
    for bucket in map(Tally.from_arrays, map(spool.read, spool)):
        is_old = bucket.names.indexes_in(old) >= 0 if kept else np.zeros(len(bucket), bool)
        rare, common = _filtered(bucket["df"], documents, options)
        new = bucket.take(np.flatnonzero(~(is_old | rare | common)))
        passing, has_old = passing + len(new), has_old or bool(is_old.any())
        new = Tally.merged([*best, new])
        best = [new.take(np.lexsort((new["first"], -new["tokens"]))[:room])]
    if not passing and not has_old:
        raise InputError(frequencies.why_none(options))
    return ChosenWords(best[0].names.tolist(), options, passing - len(best[0]))


def _filtered(df: NDArray[np.int64], documents: int, options: VocabularyOptions) -> tuple[NDArray, NDArray]:
    """Which of these numbers of documents are too few for a word, and which too many."""
    return df < (options.min_df or 1), df > (options.max_df_share or 1) * documents + 1e-9


@dataclass(frozen=True)
class WordFrequencies:
    """A histogram of document frequencies: `words[i]` words, with `tokens[i]` tokens, have `df[i]`."""

    df: NDArray[np.int64]
    words: NDArray[np.int64]
    tokens: NDArray[np.int64]
    documents: int

    @classmethod
    def none(cls, documents: int) -> Self:
        nothing = np.empty(0, np.int64)
        return cls(nothing, nothing, nothing, documents)

    def plus(self, more: Tally) -> Self:
        """The histogram with these further words."""
        df, rows = np.unique(np.append(self.df, more["df"]), return_inverse=True)
        words = np.bincount(rows, np.append(self.words, np.ones(len(more)))).astype(np.int64)
        tokens = np.bincount(rows, np.append(self.tokens, more["tokens"])).astype(np.int64)
        return type(self)(df, words, tokens, self.documents)

    def with_defaults(self, options: VocabularyOptions, given: bool) -> VocabularyOptions:
        """The options with filters that suit the corpus; none if it was `given` as tokens."""
        min_df, max_df_share = 1, 1.0
        if not given and self.documents >= MIN_DF_STEPS[0]:
            wanted = 1 + sum(self.documents >= step for step in MIN_DF_STEPS)
            min_df = next((df for df in range(wanted, 1, -1) if self._can_lose(self.df < df, RARE_TOKENS)), 1)
            if self._can_lose(self.df > COMMON_DF_SHARE * self.documents, COMMON_TOKENS):
                max_df_share = COMMON_DF_SHARE
        filters = {"min_df": options.min_df or min_df, "max_df_share": options.max_df_share or max_df_share}
        return options.model_copy(update=filters)

    def why_none(self, options: VocabularyOptions) -> str:
        """Why these filters leave no word."""
        if not len(self.df):
            return (
                "The corpus has no words besides stop words, numbers and markup. Check that the right column "
                'was read as the text, or set vocabulary.stop_words to "none" and vocabulary.skip to [].'
            )
        rare, common = (self.words[each].sum() for each in _filtered(self.df, self.documents, options))
        remedies = ["lower vocabulary.min_df"] if rare else []
        remedies += ["raise vocabulary.max_df_share"] if common else []
        return (
            f"No word is left of the {self.words.sum()} in {self.documents} documents: "
            f"min_df={options.min_df} removes {rare} "
            f"and max_df_share={options.max_df_share} removes {common}; "
            f"the most widespread word is in {self.df.max()}. To keep some, {' or '.join(remedies)}."
        )

    def _can_lose(self, lost: NDArray[np.bool_], share: float) -> bool:
        left = self.words[~lost].sum()
        return bool(left >= SMALL_VOCABULARY and self.tokens[lost].sum() <= share * self.tokens.sum())
